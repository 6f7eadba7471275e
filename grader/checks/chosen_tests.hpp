#pragma once

// What the checks that run an assignment's tests have in common.

#include <string>
#include <vector>

#include "checks/check.hpp"

namespace cugrade::checks {

struct ChosenTests {
  /// Public ones first.
  std::vector<runs::Test> tests;
  /// Hidden tests that a public grade leaves out, or that a handout lacks.
  std::size_t untested = 0;

  std::size_t total() const { return tests.size() + untested; }
};

/// Compiles the test files if they are not cached, so call it before waiting for the submission.
ChosenTests choose_tests(const TestSelection& selection, const Context& context);

/// For a check that observes tests: a filter over the GoogleTest cases and over every `tests` check's
/// whole-program cases, by their names. Pass what their records say through feedback/hidden_tests.hpp.
ChosenTests choose_among_all_tests(const std::string& filter, const Context& context);

/// What the student may read of the tests that did not pass.
std::vector<Finding> findings_from(const std::vector<runs::Record>& results, const Assignment& assignment);

/// With a card: a `suspicious` finding if the test launches other kernels there than in this emulated record.
std::optional<Finding> difference_on_the_card(const runs::Record& emulated, const Context& context);

/// The reasons of the pending tests, and how many hidden ones are `untested`, as sentences.
std::string why_undecided(const std::vector<runs::Record>& results, std::size_t untested);

/// Whether some are pending, and all of those only because there is no card.
bool waits_for_a_card(const std::vector<runs::Record>& results);

/// Gives the verdict the share, the reasons and the `needs_gpu` figure of the tests that are pending or
/// untested.
void add_undecided(Verdict& verdict, const std::vector<runs::Record>& results, const ChosenTests& chosen);

}  // namespace cugrade::checks
