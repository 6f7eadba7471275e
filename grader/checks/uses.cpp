// The `uses` check. A forbidden technique counts as soon as it runs. A required one counts only if the
// results rest on it, so the test is run again with that technique left out.

#include "checks/uses.hpp"

#include <algorithm>

#include "checks/observed_run.hpp"
#include "feedback/hidden_tests.hpp"
#include "feedback/techniques.hpp"
#include "runs/early_end.hpp"
#include "runs/emulated/budget.hpp"

namespace cugrade::checks {
namespace {

using Proof = protocol::Use::Proof;
using runs::Record;

struct SeenUse {
  protocol::Use use;
  const Record* in = nullptr;
};

/// The strongest evidence comes first.
std::vector<SeenUse> uses_in(const std::vector<Record>& results, const Context& context) {
  std::vector<SeenUse> seen;
  for (const Record& result : results) {
    for (const runs::Execution& execution : result.executions) {
      for (protocol::Use use : execution.report.uses) {
        if (!use.stack.empty()) {
          const runs::CallSite site = context.runs.runner().site_of(context.whose, use.stack);
          if (!site.lines.empty()) use.where = site.lines.front();
          if (use.technique == Technique::cub && site.is_through_thrust) use.technique = Technique::thrust;
        }
        seen.push_back({std::move(use), &result});
      }
    }
  }
  std::ranges::stable_sort(seen, std::greater(), [](const SeenUse& one) { return one.use.proof; });
  return seen;
}

std::string outputs_of(const Record& record) {
  std::string digests;
  for (const runs::Execution& execution : record.executions) digests += execution.report.output_digest;
  return digests;
}

bool rests_on(const SeenUse& seen, const ObservedRun& run, const Context& context) {
  if (seen.use.proof != Proof::by_omission) return seen.use.proof == Proof::by_itself;
  runs::Spec spec = run.spec_for(seen.in->test);
  spec.experiment.watches_techniques = false;
  spec.experiment.omitted = seen.use.technique;
  // A loop that waits for what was left out never ends.
  spec.experiment.instruction_budget = 10'000 + 2 * runs::instructions_in(*seen.in);
  const auto changes_the_results = [&] {
    const Record& lacking = context.runs.run(spec);
    if (seen.in->passed() && !lacking.passed()) return true;
    // A test of a function sees all its results. What a program prints may say little of them.
    return (!seen.in->passed() || seen.in->ran_main) && outputs_of(lacking) != outputs_of(*seen.in);
  };
  if (changes_the_results()) return true;
  if (seen.use.technique != Technique::graphs && !is_library(seen.use.technique)) return false;
  // A warm-up or a baseline may have left the same results. Then this work must make them alone.
  spec.experiment.omits_the_rest = true;
  if (changes_the_results()) return false;
  spec.experiment.skip_kernels = true;
  return changes_the_results();
}

Finding why_not(const std::vector<Technique>& choices, const SeenUse* nearest) {
  if (nearest == nullptr) return feedback::technique_missing(choices, {});
  const protocol::Use& use = nearest->use;
  if (use.proof == Proof::none) return feedback::technique_missing(choices, use.where);
  return use.proof == Proof::too_little ? feedback::technique_slight(use.technique, use.where)
                                        : feedback::technique_idle(use.technique, use.where);
}

void judge_required(const UsesSpec& spec, const std::vector<SeenUse>& seen, const ObservedRun& run,
                    const Context& context, Verdict& verdict) {
  std::vector<Technique> met;
  for (const std::vector<Technique>& choices : spec.required) {
    const auto is_chosen = [&](const SeenUse& one) {
      return std::ranges::count(choices, one.use.technique) > 0;
    };
    const auto proven = std::ranges::find_if(
        seen, [&](const SeenUse& one) { return is_chosen(one) && rests_on(one, run, context); });
    if (proven != seen.end()) {
      met.push_back(proven->use.technique);
    } else {
      const auto nearest = std::ranges::find_if(seen, is_chosen);
      verdict.findings.push_back(why_not(choices, nearest == seen.end() ? nullptr : &*nearest));
    }
  }
  verdict.note = feedback::techniques_used(met);
  const bool is_free = spec.required.empty() || context.assignment.is_advisory(FindingKind::technique);
  verdict.earned = is_free ? 1 : static_cast<double>(met.size()) / spec.required.size();
}

std::vector<Finding> forbidden_among(const std::vector<SeenUse>& seen, const UsesSpec& spec) {
  std::vector<Finding> findings;
  for (const Technique technique : spec.forbidden) {
    const auto found = std::ranges::find_if(seen, [&](const SeenUse& one) {
      return one.use.technique == technique && one.use.proof != Proof::none;
    });
    if (found != seen.end()) findings.push_back(feedback::technique_forbidden(technique, found->use.where));
  }
  return findings;
}

bool all_executions(const std::vector<Record>& results, auto holds) {
  return std::ranges::all_of(
      results, [&](const Record& result) { return std::ranges::all_of(result.executions, holds); });
}

/// Silence shows nothing of code that failed before it launched anything.
bool never_got_to_work(const std::vector<Record>& results) {
  return std::ranges::any_of(results, &Record::failed) &&
         all_executions(results, [](const runs::Execution& one) { return one.report.launches == 0; });
}

}  // namespace

Verdict judge(const UsesSpec& spec, const Context& context) {
  const ObservedRun run(spec.workload, context, {.watches_techniques = true});
  run.prepare();
  const std::vector<Record> results = run.emulate();
  const std::vector<SeenUse> seen = uses_in(results, context);

  Verdict verdict{.findings = forbidden_among(seen, spec)};
  const bool broke_a_ban = std::ranges::any_of(verdict.findings, [&](const Finding& finding) {
    return !context.assignment.is_advisory(finding.kind);
  });
  if (!broke_a_ban) judge_required(spec, seen, run, context, verdict);
  for (Finding& finding : verdict.findings) feedback::forget_foreign_lines(finding, context.assignment);
  run.compare_with_the_card(results, verdict);
  // What was seen stands, whatever the rest would show. What was not seen may be in the rest.
  if (broke_a_ban || (verdict.earned == 1 && spec.forbidden.empty())) return verdict;

  const bool ended_early =
      !all_executions(results, [](const runs::Execution& one) { return !runs::early_end_of(one); });
  if (std::ranges::any_of(results, &Record::failed) &&
      (never_got_to_work(results) || (ended_early && verdict.earned < 1))) {
    verdict.findings = findings_from(results, context.assignment);
    verdict.note = feedback::techniques_need_a_whole_run;
    if (spec.required.empty()) verdict.earned = 0;
    return verdict;
  }
  std::string undecided = run.undecided(results);
  if (undecided.empty() && !ended_early &&
      !all_executions(results, [](const runs::Execution& one) { return one.report.is_whole; }))
    undecided = feedback::techniques_unknown;
  if (undecided.empty()) return verdict;
  if (!spec.forbidden.empty()) verdict.earned = 0;
  verdict.pending = 1 - verdict.earned;
  verdict.note = undecided;
  for (Finding& finding : verdict.findings) finding.advisory = true;
  return verdict;
}

}  // namespace cugrade::checks
