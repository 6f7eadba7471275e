#pragma once

// Staff's points count for `needs` as the grader's do. A stored score keeps the grader's own points for a
// check that staff decided, and notes which needs staff's points met. So a row of staff.csv can be changed or
// removed at any time: a check that it now blocks earns nothing at once, and one that it opens is pending
// until a run.

#include "classroom/gradebook/score_store.hpp"

namespace cugrade::classroom {

/// By check.
using GivenPoints = std::map<std::string, StaffPoints>;

/// The rows that speak of the student's work: their own first, then their partners'.
std::vector<const StaffDecisions*> decisions_on_work(const Classroom& classroom, const Handin& handin);

GivenPoints points_given_to(const Classroom& classroom, const Handin& handin);
/// The most that any member of the team has, so that one run serves them all.
GivenPoints most_points_given(const Classroom& classroom, const Handin& handin);

/// The points that count. Unless the work `is_graded`, no need is looked at.
Totals with_staff_points(Totals totals, const std::vector<CheckOutline>& outlines, const GivenPoints& given,
                         bool is_graded = true);

/// Whether `total` alone would let a check with this need count.
bool meets(const CheckTotal& total, double max_score, const Need& need);

/// `score`, with its findings, and the points of `total`.
CheckScore with_points_of(const CheckTotal& total, CheckScore score);

}  // namespace cugrade::classroom
