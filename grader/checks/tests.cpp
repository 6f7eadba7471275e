// The `tests` check: each test has an equal share of the points.

#include "checks/tests.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "checks/chosen_tests.hpp"
#include "checks/suspicions.hpp"
#include "checks/undefined_behaviour.hpp"
#include "feedback/causes.hpp"
#include "feedback/facts.hpp"
#include "feedback/hidden_tests.hpp"
#include "feedback/notes.hpp"
#include "feedback/repeats.hpp"
#include "feedback/right_results.hpp"
#include "runs/emulated/budget.hpp"
#include "runs/gpu/second_opinion.hpp"

namespace cugrade::checks {
namespace {

using runs::Record;
using runs::Status;

/// Whether some test that passed stops passing when launches do nothing. A replay that the emulator cannot
/// decide is not held against the student.
bool kernels_made_the_output(const std::vector<Record>& results, const Context& context) {
  for (const bool large : {false, true}) {
    for (auto result = results.rbegin(); result != results.rend(); ++result) {
      if (result->status != Status::passed || result->large != large) continue;
      if (!emulate(context.runs, context.spec_for(result->test, {.skip_kernels = true})).passed())
        return true;
    }
  }
  return false;
}

/// Tests that pass with no kernel earn nothing alone. If others failed, these were only the easy ones, such
/// as an empty input, and need no finding of their own.
void discount_passes(std::vector<Record>& results, const Assignment& assignment) {
  const bool any_failed = std::ranges::any_of(results, &Record::failed);
  const auto undecided = std::ranges::find_if(
      results, [](const Record& result) { return result.status == Status::pending && !result.large; });
  const bool charged = !assignment.is_advisory(FindingKind::no_kernel);
  for (Record& result : results) {
    if (result.status != Status::passed) continue;
    if (undecided != results.end()) {
      result = {.test = result.test,
                .status = Status::pending,
                .reason = undecided->reason,
                .needs_gpu = undecided->needs_gpu};
    } else if (!any_failed) {
      result.status = Status::failed;
      result.failure = feedback::same_without_kernels();
    } else if (charged) {
      result.status = Status::failed;
    }
  }
}

/// The first fault that the checkers see in a test. A note is no evidence of one.
std::optional<Finding> fault_behind(const runs::Test& test, bool tries_suspicions, const Context& context) {
  const runs::Spec checked = context.spec_for(test, {.check_safety = true});
  const Record replay = emulate(context.runs, checked);
  std::vector<Finding> faults;
  for (const runs::Execution& execution : replay.executions) {
    for (const protocol::Fact& fact : execution.report.facts) {
      // With no line, it is the worker that copied an output which nothing wrote.
      if (fact.where.line != 0 && !fact.is_doubtful && feedback::can_spoil_a_result(fact.kind))
        faults.push_back(feedback::finding_for(fact));
    }
  }
  if (faults.empty() && tries_suspicions) faults = try_suspicions(replay, checked, context.runs);
  return faults.empty() ? std::nullopt : std::optional(feedback::causes_of(faults).front().finding);
}

/// A wrong result often comes from a fault that the emulator's checkers can name, such as a race.
std::vector<Finding> causes_of_wrong_results(const std::vector<Record>& results, const Context& context) {
  const Assignment& assignment = context.assignment;
  std::vector<Finding> causes;
  bool is_first = true;
  for (const Record& result : results) {
    const runs::Test& test = result.test;
    if (!result.failed() || result.large || result.failure.finding.kind != FindingKind::wrong_result)
      continue;
    if (test.hidden && assignment.hidden_feedback == HiddenFeedback::count) continue;
    // Trying a suspicion takes more runs, so later tests do it only once it has paid.
    const bool tries_suspicions = std::exchange(is_first, false) || !causes.empty();
    if (const std::optional<Finding> fault = fault_behind(test, tries_suspicions, context))
      feedback::add_fault_of_a_test(causes,
                                    feedback::fit_for_student(*fault, {test.name, test.hidden}, assignment));
  }
  return causes;
}

void prepare_all(const std::vector<runs::Test>& tests, const Context& context) {
  const Settings& settings = context.settings;
  for (const runs::Test& test : tests) {
    if (settings.card) context.runs.prepare(context.spec_for(test).as(runs::Manner::on_card));
    context.runs.prepare(context.spec_for(test, {.check_safety = true}));
  }
  if (settings.card || !settings.emulates_large_tests || context.whose == runs::Whose::reference) return;
  for (const runs::Test& test : tests) {
    runs::Spec spec = context.spec_for(test);
    spec.runs_if_large = true;
    context.runs.prepare(spec);
  }
}

/// The card takes its tests in turn, while spare cores run the checkers. In a class the card is what all wait
/// for, so the checkers go first, and it is spared the tests that they decide.
std::vector<Record> decide_with_a_card(const std::vector<runs::Test>& tests, const Context& context) {
  UndefinedBehaviour undefined(context);
  std::vector<std::optional<Record>> overruling(tests.size());
  std::vector<Record> results(tests.size());
  const auto ask_the_emulator = [&] {
    context.runs.for_each(tests.size(), [&](std::size_t i) { overruling[i] = undefined.overrule(tests[i]); });
    for (std::size_t i = 0; i < tests.size(); ++i) {
      if (!overruling[i] && checked_run(context.runs, context.spec_for(tests[i])).large)
        overruling[i] = undefined.overrule_large(tests[i]);
    }
  };
  const auto ask_the_card = [&](bool spares_it) {
    runs::CardJudge judge(context.runs);
    for (std::size_t i = 0; i < tests.size(); ++i) {
      if (!spares_it || !overruling[i]) results[i] = judge.decide(context.spec_for(tests[i]));
    }
  };
  if (context.settings.is_one_of_many) {
    ask_the_emulator();
    ask_the_card(true);
  } else {
    context.runs.for_each(2, [&](std::size_t job) { job == 0 ? ask_the_card(false) : ask_the_emulator(); });
  }
  for (std::size_t i = 0; i < tests.size(); ++i) {
    if (overruling[i]) results[i] = *std::move(overruling[i]);
  }
  return results;
}

/// Large tests come last, and not at all in a check that is blocked.
std::vector<Record> decide_with_no_card(const std::vector<runs::Test>& tests, const Context& context) {
  UndefinedBehaviour undefined(context);
  std::vector<Record> results(tests.size());
  context.runs.for_each(tests.size(), [&](std::size_t i) { results[i] = undefined.decide(tests[i]); });
  const auto is_left = [](const Record& result) { return result.large && result.executions.empty(); };
  if (std::ranges::none_of(results, is_left)) return results;
  context.await_needs();
  context.runs.for_each(tests.size(), [&](std::size_t i) {
    if (is_left(results[i])) results[i] = undefined.decide_large(tests[i]);
  });
  return results;
}

/// The first small test that launched anything stands for all.
std::optional<Finding> difference_between_back_ends(const std::vector<Record>& results,
                                                    const Context& context) {
  const auto sample = std::ranges::find_if(results, [](const Record& result) {
    return result.passed() && !result.large && !result.kernels.empty();
  });
  if (!context.settings.card || sample == results.end()) return std::nullopt;
  return difference_on_the_card(checked_run(context.runs, context.spec_for(sample->test)), context);
}

}  // namespace

Verdict judge(const TestsSpec& spec, const Context& context) {
  const ChosenTests chosen = choose_tests(spec.selection, context);
  prepare_all(chosen.tests, context);
  std::vector<Record> results = context.settings.card ? decide_with_a_card(chosen.tests, context)
                                                      : decide_with_no_card(chosen.tests, context);
  const auto passed = std::ranges::count(results, Status::passed, &Record::status);
  const bool discounted = spec.require_kernel && passed > 0 && !kernels_made_the_output(results, context);
  if (discounted) discount_passes(results, context.assignment);

  const auto earns = [&](const Record& result) {
    const Finding& finding = result.failure.finding;
    if (!result.failed()) return result.status == Status::passed;
    return !finding.message.empty() && context.assignment.is_advisory(finding.kind);
  };
  Verdict verdict{.earned = static_cast<double>(std::ranges::count_if(results, earns)) / chosen.total(),
                  .figures = {{"tests", chosen.total()}, {"tests_passed", passed}},
                  .findings = causes_of_wrong_results(results, context)};
  std::ranges::copy(findings_from(results, context.assignment), std::back_inserter(verdict.findings));
  if (auto flag = difference_between_back_ends(results, context)) verdict.findings.push_back(*flag);
  if (!results.empty())
    verdict.note = feedback::notes::tests_passed(passed, results.size(), discounted && verdict.earned == 0);
  if (const auto lucky = std::ranges::count_if(results, &Record::was_forgiven); lucky > 0)
    verdict.note += " " + feedback::notes::passed_by_luck(lucky);
  add_undecided(verdict, results, chosen);
  if (!spec.partial_credit) {
    const bool lost =
        std::ranges::any_of(results, [&](const Record& result) { return result.failed() && !earns(result); });
    verdict.pending = !lost && verdict.pending > 0 ? 1 : 0;
    verdict.earned = !lost && verdict.pending == 0 ? 1 : 0;
  }
  return verdict;
}

}  // namespace cugrade::checks
