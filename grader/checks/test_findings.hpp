#pragma once

#include <vector>

#include "runs/record.hpp"

namespace cugrade::checks {

/// One finding for each cause, with the tests that met it. Of hidden tests it shows what the assignment
/// allows; the rest goes to `staff_detail`. A pending test's finding is advisory.
std::vector<Finding> findings_from(const std::vector<runs::Record>& results, const Assignment& assignment);

/// Withholds what a finding from this test may not show. `summary` is the message without values; with none,
/// the message and hint are replaced too, since the submission's own process could have written them.
Finding fit_for_student(Finding finding, const runs::Test& test, const Assignment& assignment,
                        const std::string& summary = "");

/// Drops the places that are in none of the assignment's files: a submission could hide a test's values in
/// them.
void forget_foreign_lines(Finding& finding, const Assignment& assignment);

}  // namespace cugrade::checks
