#include "checks/estimated_speed.hpp"

#include "feedback/tuning.hpp"
#include "runs/emulated/estimate.hpp"
#include "support/errors.hpp"

namespace cugrade::checks {

runs::Spec spec_for_an_estimate(const runs::Test& test, const Context& context) {
  // Small launches are run in earnest, since the host often decides something from their results.
  constexpr std::uint64_t instructions_run_whole = 500'000;
  runs::Spec spec = context.spec_for(test);
  // The same inputs for every answer, so that the reference's estimate is made once.
  spec.experiment = {.instruction_budget = budget_for_a_small_run};
  spec.experiment.may_give_up = true;
  spec.experiment.estimating = {protocol::EstimatePlan::Purpose::call, instructions_run_whole, true};
  return spec;
}

std::optional<double> estimated_seconds(const runs::Record& record) {
  const protocol::Estimate* estimate = runs::estimate_in(record);
  if (estimate == nullptr || estimate->is_rough || estimate->launches == 0) return std::nullopt;
  return estimate->seconds;
}

std::optional<double> reference_estimate(const runs::Test& test, const SpeedSpec& spec,
                                         const Context& context) try {
  if (!context.runs.runner().has_reference()) {
    const auto kept = spec.estimated_reference_ms.find(test.name);
    return kept == spec.estimated_reference_ms.end() ? std::nullopt : std::optional(kept->second / 1e3);
  }
  runs::Spec of_the_reference = spec_for_an_estimate(test, context);
  of_the_reference.whose = runs::Whose::reference;
  return estimated_seconds(context.runs.run(of_the_reference));
} catch (const InputError&) {
  // A reference that does not build is for the checks that need it to report.
  return std::nullopt;
}

void add_estimate(Verdict& verdict, const runs::Test& test, const SpeedSpec& spec,
                  const Context& context) try {
  const std::optional<double> seconds =
      estimated_seconds(context.runs.run(spec_for_an_estimate(test, context)));
  if (!seconds) return;
  verdict.figures["estimated_ms"] = 1e3 * *seconds;
  std::optional<double> ratio;
  if (const std::optional<double> reference = reference_estimate(test, spec, context))
    ratio = verdict.figures["estimated_ratio"] = *seconds / *reference;
  verdict.note += ' ' + feedback::estimated_speed(*seconds, ratio, spec.full_marks_ratio);
} catch (const GraderError&) {
  // The points wait for a card either way.
}

}  // namespace cugrade::checks
