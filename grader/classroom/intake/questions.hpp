#pragma once

// The questions that come from staff.csv and from the rest of the class, rather than from a student's
// uploads.

#include "classroom/intake/handin.hpp"

namespace cugrade::classroom {

/// Notes, in the seats, the decisions that staff have made since the last run. They are about the work that
/// the runs before it collected.
void date_decisions(ClassRecord& record, const StaffSheet& staff);

/// Whether `what` of staff.csv holds for `work`, which is newer.
Question newer_work_question(const std::string& what, const Attempt& work);

/// Adds those questions, and drops all that staff have answered.
void complete_questions(std::vector<Handin>& handins, const ClassRecord& record, const StaffSheet& staff,
                        const std::vector<Match>& matches);

/// Whether staff entered this student's points for the check before any run had collected `work`.
bool came_after_points(const Attempt& work, const std::string& check, const Seat& seat);

}  // namespace cugrade::classroom
