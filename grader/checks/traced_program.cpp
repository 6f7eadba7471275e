#include "checks/traced_program.hpp"

#include <algorithm>

#include "feedback/notes.hpp"
#include "runs/early_end.hpp"
#include "support/errors.hpp"

namespace cugrade::checks {

TracedProgram::TracedProgram(const Context& context, const SmallRun& small_run,
                             const protocol::Experiment& base)
    : runs_(context.runs),
      spec_(context.spec_for(small_run, base)),
      clean_(runs_.run(spec_with({})).executions.at(0)) {}

runs::Spec TracedProgram::spec_with(const protocol::Experiment& experiment) const {
  runs::Spec spec = spec_;
  spec.experiment.trace = true;
  spec.experiment.failing_sites = experiment.failing_sites;
  spec.experiment.fails_unusually = experiment.fails_unusually;
  spec.experiment.delay = experiment.delay;
  spec.experiment.skipped_launches = experiment.skipped_launches;
  spec.experiment.count_efficiency = experiment.count_efficiency;
  return spec;
}

std::optional<Verdict> TracedProgram::verdict_if_unusable() const {
  // Whether a kernel is endless or merely long is for the tests to say; `needs` passes their answer on.
  if (clean_.report.stop == protocol::Stop::budget) {
    return Verdict::undecided(feedback::notes::over_budget);
  }
  const std::optional<runs::EarlyEnd> early_end = runs::early_end_of(clean_);
  if (!early_end) return std::nullopt;
  Verdict verdict = early_end->is_pending() ? Verdict::undecided(early_end->pending) : Verdict();
  if (early_end->finding) verdict.findings.push_back(*early_end->finding);
  return verdict;
}

std::vector<TracedRun> TracedProgram::run(const std::vector<protocol::Experiment>& experiments) const {
  std::vector<TracedRun> runs(experiments.size());
  runs_.for_each(runs.size(), [&](std::size_t i) {
    // Only delays are asked for twice. A second clean run is there to show what varies by itself.
    const runs::Spec spec = spec_with(experiments[i]);
    runs[i] =
        spec.experiment.delay ? runs_.run(spec).executions.at(0) : runs_.run_afresh(spec).executions.at(0);
    const std::optional<runs::EarlyEnd> early_end = runs::early_end_of(runs[i]);
    if (early_end && early_end->is_pending()) throw GraderError(early_end->pending);
  });
  return runs;
}

const TracedRun& TracedProgram::with_streams_apart() const {
  runs::Spec spec = spec_;
  spec.experiment.made_up_seconds = 1e-3;
  return runs_.run(spec).executions.at(0);
}

runs::CallSite TracedProgram::site_of(const protocol::Event& event) const {
  const auto first = std::ranges::find(clean_.report.events, event.site, &protocol::Event::site);
  return runs_.runner().site_of(spec_.whose, first->stack);
}

std::vector<SourceLine> TracedProgram::lines_of(const protocol::Event& event) const {
  return site_of(event).lines;
}

bool TracedProgram::is_in_a_library(const protocol::Event& event) const {
  return site_of(event).is_in_a_library;
}

}  // namespace cugrade::checks
