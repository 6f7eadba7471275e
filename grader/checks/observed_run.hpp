#pragma once

// What `safety` and `efficiency` have in common: running a workload on the emulator under an experiment.

#include <vector>

#include "checks/chosen_tests.hpp"

namespace cugrade::checks {

class ObservedRun {
 public:
  ObservedRun(const Workload& workload, const Context& context, protocol::Experiment experiment);

  /// Call it before waiting for the submission.
  void prepare() const;

  /// One record for each test but the large ones, up to the first that hangs; or one for the run of `main`.
  std::vector<runs::Record> emulate() const;
  /// That of one test, or of `main`.
  runs::Record emulate(const runs::Test& test, protocol::Luck luck) const;
  /// The same of the reference, for its counts. Empty in a handout.
  std::vector<runs::Record> count_the_reference() const;

  /// The same test, or `main`.
  runs::Spec spec_for(const runs::Test& test) const;

  /// Adds a `suspicious` finding if the card sees other kernels than these records did.
  void compare_with_the_card(const std::vector<runs::Record>& results, Verdict& verdict) const;

  /// Why the workload has not all been judged, as sentences; empty if it has.
  std::string undecided(const std::vector<runs::Record>& results) const;

 private:
  const Workload& workload_;
  const Context& context_;
  ChosenTests chosen_;
  protocol::Experiment experiment_;
};

}  // namespace cugrade::checks
