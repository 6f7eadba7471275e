// The `efficiency` check: each bound has an equal share of the points. Skipping work would meet any bound, so
// the workload's tests must pass.

#include "checks/efficiency.hpp"

#include <algorithm>

#include "checks/metrics.hpp"
#include "checks/observed_run.hpp"
#include "checks/undefined_behaviour.hpp"
#include "feedback/efficiency.hpp"
#include "feedback/hidden_tests.hpp"
#include "feedback/notes.hpp"
#include "runs/emulated/budget.hpp"

namespace cugrade::checks {
namespace {

Profile profile_of(const std::vector<runs::Record>& results) {
  Profile profile;
  for (const runs::Record& result : results) {
    for (const runs::Execution& execution : result.executions) profile.add(execution.report);
  }
  return profile;
}

/// Empty if no bound needs it, in a handout, and if the reference does not pass on the emulator.
std::optional<Profile> reference_profile(const EfficiencySpec& spec, const ObservedRun& run) {
  if (std::ranges::none_of(spec.bounds, &Bound::relative)) return std::nullopt;
  const std::vector<runs::Record> results = run.count_the_reference();
  if (results.empty() || !std::ranges::all_of(results, &runs::Record::passed)) return std::nullopt;
  return profile_of(results);
}

std::optional<double> limit_of(const Bound& bound, const std::optional<Profile>& reference) {
  if (!bound.relative) return bound.at_most;
  return reference ? std::optional(bound.at_most * reference->measure(bound.metric)) : std::nullopt;
}

/// A fault that `safety` charges is not charged here too.
std::vector<runs::Record> results_to_count(const ObservedRun& run, const Context& context) {
  std::vector<runs::Record> results = run.emulate();
  const UndefinedBehaviour undefined(context);
  for (runs::Record& result : results) {
    if (!result.failed() || result.timed_out() || !undefined.is_charged_for(run.spec_for(result.test)))
      continue;
    if (runs::Record forgiving = run.emulate(result.test, protocol::Luck::forgiving); forgiving.passed())
      result = std::move(forgiving);
  }
  return results;
}

/// A card counts nothing, so it is no remedy here.
std::string why_not_counted(const std::vector<runs::Record>& results, const Context& context) {
  const bool is_for_staff = context.runs.runner().has_reference() && !context.settings.public_only;
  return is_for_staff || std::ranges::none_of(results, runs::spent_budget) ? feedback::notes::cannot_count
                                                                           : feedback::too_long_to_count;
}

/// The whole verdict, if the counts cannot be judged.
std::optional<Verdict> verdict_without_counts(const std::vector<runs::Record>& results,
                                              const Profile& profile, const ObservedRun& run,
                                              const Context& context) {
  Verdict verdict{.findings = findings_from(results, context.assignment)};
  for (Finding& finding : verdict.findings) std::erase(finding.tests, "");
  if (std::ranges::any_of(results, &runs::Record::failed)) {
    verdict.note = feedback::notes::counts_need_right_results;
  } else if (results.empty() || std::ranges::any_of(results, &runs::Record::pending)) {
    verdict.pending = 1;
    verdict.note = waits_for_a_card(results) ? why_not_counted(results, context) : run.undecided(results);
  } else if (!profile.is_whole()) {
    return Verdict::undecided(feedback::notes::counts_were_lost);
  } else if (profile.launches() == 0) {
    verdict.findings.push_back(feedback::nothing_to_count());
  } else {
    return std::nullopt;
  }
  return verdict;
}

/// Blames lines if the bound is passed, and says whether that costs its share.
bool is_charged(const Bound& bound, double limit, const Profile& profile, const Assignment& assignment,
                Verdict& verdict) {
  const double measured = profile.measure(bound.metric);
  // A reference must meet a bound of once itself, whatever the rounding.
  if (measured <= limit * (1 + 1e-9)) return false;
  std::vector<Finding> findings = profile.blame(bound.metric, limit);
  findings.front().detail = feedback::whole_run(bound, profile.launches(), measured, limit);
  for (Finding& finding : findings) {
    feedback::forget_foreign_lines(finding, assignment);
    verdict.findings.push_back(finding);
  }
  return !assignment.is_advisory(findings.front().kind);
}

}  // namespace

Verdict judge(const EfficiencySpec& spec, const Context& context) {
  const ObservedRun run(spec.workload, context, {.count_efficiency = true});
  run.prepare();
  // While the submission still compiles.
  const std::optional<Profile> reference = reference_profile(spec, run);

  const std::vector<runs::Record> results = results_to_count(run, context);
  const Profile profile = profile_of(results);
  if (std::optional<Verdict> verdict = verdict_without_counts(results, profile, run, context))
    return *verdict;

  Verdict verdict;
  std::vector<std::string> measured;
  std::size_t met = 0, unknown = 0;
  for (const Bound& bound : spec.bounds) {
    const double value = verdict.figures[std::string(name_of(bound.metric))] = profile.measure(bound.metric);
    measured.push_back(feedback::quantity(bound.metric, value));
    const std::optional<double> limit = limit_of(bound, reference);
    unknown += limit ? 0 : 1;
    met += limit && !is_charged(bound, *limit, profile, context.assignment, verdict) ? 1 : 0;
  }
  run.compare_with_the_card(results, verdict);
  verdict.earned = static_cast<double>(met) / spec.bounds.size();
  verdict.pending = static_cast<double>(unknown) / spec.bounds.size();
  verdict.note = feedback::notes::counts(measured, unknown > 0);
  // The bounds are on the whole workload, so a part of it decides nothing.
  if (const std::string undecided = run.undecided(results); !undecided.empty()) {
    verdict.earned = 0;
    verdict.pending = 1;
    verdict.note += " " + undecided;
    for (Finding& finding : verdict.findings) finding.advisory = true;
  }
  return verdict;
}

std::vector<BoundedCount> bounded_counts(const EfficiencySpec& spec, const Context& context) {
  const ObservedRun run(spec.workload, context, {.count_efficiency = true});
  run.prepare();
  const std::optional<Profile> reference = reference_profile(spec, run);
  const std::vector<runs::Record> results = results_to_count(run, context);
  const Profile profile = profile_of(results);
  if (verdict_without_counts(results, profile, run, context)) return {};
  std::vector<BoundedCount> counts;
  counts.reserve(spec.bounds.size());
  for (const Bound& bound : spec.bounds)
    counts.push_back({bound.metric, profile.measure(bound.metric), limit_of(bound, reference)});
  return counts;
}

}  // namespace cugrade::checks
