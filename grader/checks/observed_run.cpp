#include "checks/observed_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "feedback/calls.hpp"
#include "feedback/notes.hpp"
#include "runs/emulated/budget.hpp"
#include "runs/emulated/diagnosis.hpp"
#include "runs/reference.hpp"
#include "support/errors.hpp"

namespace cugrade::checks {
namespace {

using runs::Record;
using runs::Status;

Record as_a_test(Record run) {
  // Whether a kernel is endless or merely long is for the tests to say.
  if (spent_budget(run)) {
    run.status = Status::pending;
    run.failure = {};
    run.reason = feedback::notes::over_budget;
    run.needs_gpu = true;
  } else if (run.passed() && !run.executions.at(0).outcome.succeeded()) {
    run.status = Status::failed;
    run.failure.finding = feedback::failed_program(run.executions.at(0).outcome);
  }
  return run;
}

}  // namespace

ObservedRun::ObservedRun(const Workload& workload, const Context& context, protocol::Experiment experiment)
    : workload_(workload), context_(context), experiment_(std::move(experiment)) {
  if (workload.main) {
    experiment_.instruction_budget = budget_for_a_small_run;
    return;
  }
  if (!workload.filter.empty()) chosen_ = choose_among_all_tests(workload.filter, context);
  chosen_.untested += workload.withheld;
}

void ObservedRun::prepare() const {
  for (const runs::Test& test : chosen_.tests) context_.runs.prepare(spec_for(test));
}

runs::Spec ObservedRun::spec_for(const runs::Test& test) const {
  return workload_.main ? context_.spec_for(*workload_.main, experiment_)
                        : context_.spec_for(test, experiment_);
}

Record ObservedRun::emulate(const runs::Test& test, protocol::Luck luck) const {
  runs::Spec spec = spec_for(test);
  spec.experiment.luck = luck;
  Record record = runs::emulate(context_.runs, spec);
  return diagnosed(workload_.main ? as_a_test(std::move(record)) : std::move(record), context_.runs, spec);
}

std::vector<Record> ObservedRun::emulate() const {
  if (workload_.main) return {emulate({}, protocol::Luck::usual)};
  std::vector<Record> results(chosen_.tests.size());
  std::atomic<std::size_t> first_hang = results.size();
  context_.runs.for_each(results.size(), [&](std::size_t i) {
    if (i > first_hang) return;
    results[i] = emulate(chosen_.tests[i], protocol::Luck::usual);
    if (results[i].timed_out() && i < first_hang) first_hang = i;
  });
  if (first_hang < results.size())
    results.erase(std::ranges::find_if(results, &Record::timed_out) + 1, results.end());
  std::erase_if(results, [](const Record& result) { return result.large; });
  if (results.empty() && chosen_.untested == 0) {
    throw InputError(
        fmt::format("{}: the filter '{}' selects only large tests, which this kind of check does not run",
                    context_.assignment.name, workload_.filter));
  }
  return results;
}

std::vector<Record> ObservedRun::count_the_reference() const {
  if (!context_.runs.runner().has_reference()) return {};
  if (workload_.main) return {as_a_test(counts_of_the_reference(context_.runs, spec_for({})))};
  std::vector<Record> results;
  for (const runs::Test& test : chosen_.tests) {
    if (const Record& result = counts_of_the_reference(context_.runs, spec_for(test)); !result.large)
      results.push_back(result);
  }
  return results;
}

// A whole program would cost a context, and the `tests` checks compare those.
void ObservedRun::compare_with_the_card(const std::vector<Record>& results, Verdict& verdict) const {
  for (const Record& result : results) {
    const std::optional<Finding> flag =
        result.ran_main ? std::nullopt : difference_on_the_card(result, context_);
    if (flag) return verdict.findings.push_back(*flag);
  }
}

std::string ObservedRun::undecided(const std::vector<Record>& results) const {
  return why_undecided(results, chosen_.untested);
}

}  // namespace cugrade::checks
