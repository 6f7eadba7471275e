#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/check.hpp"
#include "runs/worker.hpp"

namespace cugrade::checks {

using TracedRun = runs::Execution;

/// A program's `main` on the emulator, with clocks and entropy fixed, so that two runs differ only by the
/// experiment.
class TracedProgram {
 public:
  /// Does the clean run. Every run starts from `base`.
  TracedProgram(const Context& context, const SmallRun& small_run,
                const protocol::Experiment& base = {.instruction_budget = budget_for_a_small_run});

  const TracedRun& clean() const { return clean_; }

  /// The whole verdict, if the clean run leaves nothing to experiment on.
  std::optional<Verdict> verdict_if_unusable() const;

  /// The runs of these experiments, in their order; only their failures, delay, skipped launches and counting
  /// are taken from them. If the machine spoils one, a GraderError says why.
  std::vector<TracedRun> run(const std::vector<protocol::Experiment>& experiments) const;

  /// Other runs have their standard error within their output. This one's timers read made-up lengths.
  const TracedRun& with_streams_apart() const;

  /// The student's lines behind an event of the clean run, innermost first.
  std::vector<SourceLine> lines_of(const protocol::Event& event) const;
  /// Whether Thrust or CUB made this call, out of the student's reach.
  bool is_in_a_library(const protocol::Event& event) const;

 private:
  runs::Spec spec_with(const protocol::Experiment& experiment) const;
  runs::CallSite site_of(const protocol::Event& event) const;

  runs::Service& runs_;
  runs::Spec spec_;
  const TracedRun& clean_;
};

}  // namespace cugrade::checks
