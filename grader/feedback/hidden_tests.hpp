#pragma once

// What a student may see of the findings of tests, hidden ones above all.

#include <string>
#include <vector>

#include "feedback/test_finding.hpp"
#include "rubric/assignment.hpp"

namespace cugrade::feedback {

struct TestName {
  std::string name;
  bool hidden = false;
};

struct UnpassedTest {
  TestName test;
  TestFinding failure;
  bool is_pending = false;
  bool is_large = false;
  /// By the student's code, unless that is the result which the test compared.
  std::string printed;
  bool launched_nothing = false;
};

/// One finding for each cause, with the tests that met it. Of hidden tests it shows what the assignment
/// allows; the rest goes to `staff_detail`. A pending test's finding is advisory.
std::vector<Finding> findings_of(const std::vector<UnpassedTest>& results, const Assignment& assignment);

/// Withholds what a finding from this test may not show. `summary` is the message without values; with none,
/// the message and hint are replaced too, since they can hold the test's values.
Finding fit_for_student(Finding finding, const TestName& test, const Assignment& assignment,
                        const std::string& summary = "");

/// The same for a check of faults, which names a fault's kind even where hidden tests are only counted.
Finding fault_for_student(Finding finding, const TestName& test, const Assignment& assignment,
                          const std::string& summary = "");

/// Drops the places that are in none of the assignment's files: a submission could hide a test's values in
/// them.
void forget_foreign_lines(Finding& finding, const Assignment& assignment);

}  // namespace cugrade::feedback
