#pragma once

#include "authoring/import/trial_course.hpp"

namespace cugrade::authoring {

/// Runs the solution to settle a program's cases, and what they compare. `draft` must be the trial's. Returns
/// the solution's score in them.
CheckScore settle_cases(std::size_t program, Draft& draft, const TrialCourse& trial, Doubts& doubts);

/// Whether the points are pending for want of a GPU alone.
bool waits_for_a_card(const CheckScore& check);

}  // namespace cugrade::authoring
