// The `speed` check: points for the ratio of the submission's time to the reference's. runs/gpu/timing.hpp
// measures.

#include "checks/speed.hpp"

#include <algorithm>

#include "checks/chosen_tests.hpp"
#include "checks/estimated_speed.hpp"
#include "checks/undefined_behaviour.hpp"
#include "feedback/notes.hpp"
#include "feedback/right_results.hpp"
#include "runs/gpu/second_opinion.hpp"

namespace cugrade::checks {
namespace {

using runs::Measurement;

Figures figures_of(const runs::Record& result, const SpeedSpec& spec) {
  const Measurement& measurement = *result.measurement;
  const protocol::CardState card = result.card.value_or(protocol::CardState());
  Figures figures{{"time_ms", 1e3 * measurement.seconds}};
  if (measurement.ratio > 0) {
    figures["reference_ms"] = 1e3 * measurement.reference_seconds;
    figures["ratio"] = measurement.ratio;
  }
  const auto add_rate = [&](const char* name, double amount, double peak) {
    if (amount == 0) return;
    figures[name] = amount / measurement.seconds / 1e9;
    if (peak > 0)
      figures["peak_share"] = std::max(figures["peak_share"], amount / measurement.seconds / peak);
  };
  add_rate("gigabytes_per_second", spec.bytes > 0 ? spec.bytes : measurement.bytes,
           card.peak_bytes_per_second);
  add_rate("gigaflops", spec.flops, card.peak_flops);
  return figures;
}

void leave_undecided(runs::Record& result, std::string reason) {
  result.status = runs::Status::pending;
  result.reason = std::move(reason);
}

/// Returns the share that the test earns, and makes its result say why that is not all.
double rule_on_speed(runs::Record& result, const SpeedSpec& spec) {
  const Measurement measurement = result.measurement.value_or(Measurement());
  if (result.status != runs::Status::passed) return 0;
  if (!measurement.suspicion.empty()) {
    result.failure = feedback::untrusted_time(measurement.suspicion);
    leave_undecided(result, feedback::notes::time_needs_staff);
  } else if (measurement.disturbed) {
    leave_undecided(result, feedback::notes::card_was_busy);
  } else if (measurement.seconds == 0) {
    result.status = runs::Status::failed;
    result.failure = feedback::nothing_to_time();
  } else if (measurement.ratio == 0) {
    leave_undecided(result, feedback::notes::speed_needs_the_reference);
  } else if (const double share = spec.share_for(measurement.ratio); share < 1) {
    result.status = runs::Status::failed;
    result.failure =
        feedback::too_slow(measurement.seconds, measurement.reference_seconds, measurement.ratio, spec);
    return share;
  }
  return result.status == runs::Status::passed ? 1 : 0;
}

void add_measurement(Verdict& verdict, const runs::Record& result, const SpeedSpec& spec, bool is_first) {
  if (!result.passed() || result.measurement->seconds == 0) return;
  const std::string prefix = is_first ? "" : result.test.name + ".";
  for (const auto& [name, value] : figures_of(result, spec)) verdict.figures[prefix + name] = value;
  if (result.measurement->leaves_threads) verdict.findings.push_back(feedback::thread_left_running());
}

/// A card would run such code luckily or not, and code that leaves out a barrier is quicker for it.
std::optional<Verdict> verdict_on_chance(const UndefinedBehaviour& undefined) {
  const std::optional<Finding> fault = undefined.charged_chance();
  if (!fault) return std::nullopt;
  return Verdict{.note = feedback::notes::speed_needs_sure_results, .findings = {*fault}};
}

Verdict judge_without_a_card(const SpeedSpec& spec, const ChosenTests& chosen,
                             const UndefinedBehaviour& undefined, const Context& context) {
  const bool estimates =
      context.settings.estimates_speed && context.whose == runs::Whose::submission && !chosen.tests.empty();
  // While the submission still compiles.
  if (estimates) context.runs.prepare(spec_for_an_estimate(chosen.tests.front(), context));
  context.await_needs();
  if (std::optional<Verdict> lost = verdict_on_chance(undefined)) return *lost;
  Verdict verdict{.pending = 1, .note = feedback::notes::speed_needs_a_card, .figures = {{"needs_gpu", 1}}};
  if (estimates) add_estimate(verdict, chosen.tests.front(), spec, context);
  return verdict;
}

}  // namespace

Verdict judge(const SpeedSpec& spec, const Context& context) {
  const ChosenTests chosen = choose_tests(spec.selection, context);
  const UndefinedBehaviour undefined(context);
  if (!context.settings.card) return judge_without_a_card(spec, chosen, undefined, context);
  if (chosen.tests.empty()) {
    context.await_needs();
    if (std::optional<Verdict> lost = verdict_on_chance(undefined)) return *lost;
  }
  Verdict verdict;
  std::vector<runs::Record> results;
  for (const runs::Test& test : chosen.tests) {
    runs::Spec timed = context.spec_for(test).as(runs::Manner::timed);
    timed.speed = &spec;
    context.runs.prepare(timed);
    context.await_needs();
    if (std::optional<Verdict> lost = verdict_on_chance(undefined)) return *lost;
    runs::Record& result = results.emplace_back(runs::CardJudge(context.runs).measure(timed));
    add_measurement(verdict, result, spec, results.size() == 1);
    const double share = rule_on_speed(result, spec);
    const bool forgiven = result.failed() && context.assignment.is_advisory(result.failure.finding.kind);
    verdict.earned += (forgiven ? 1 : share) / chosen.total();
  }
  for (Finding& finding : findings_from(results, context.assignment))
    verdict.findings.push_back(std::move(finding));
  add_undecided(verdict, results, chosen);
  return verdict;
}

}  // namespace cugrade::checks
