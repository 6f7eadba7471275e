#pragma once

#include "report/html.hpp"
#include "rubric/assignment.hpp"
#include "score/score.hpp"

namespace cugrade::report {

/// The phases of a run from left to right, and for each printed time those that it contains. Those that go
/// against the rubric stand out. Empty if the check has no timers.
Html timeline_of(const CheckScore& check, const Assignment& assignment);

/// Bars for the time beside the reference's, and for the share of the card's peak. Empty without a time.
Html speed_chart_of(const CheckScore& check);

}  // namespace cugrade::report
