#include "runs/emulated/budget.hpp"

#include <algorithm>

#include "feedback/run_notes.hpp"
#include "runs/reference.hpp"

namespace cugrade::runs {
namespace {

// In warp instructions.
constexpr std::uint64_t modest_budget = 10'000'000;
constexpr std::uint64_t budget_with_no_reference = 100'000'000;
constexpr std::uint64_t times_the_reference = 256;
constexpr double instructions_worth_waiting_for = 50'000'000;
constexpr std::uint64_t most_repeats = 50'000;

/// How many launches the budget went on, as when a time is averaged; 0 if one of them took most of it.
std::uint64_t repeats_that_spent(std::uint64_t budget, const Record& record) {
  for (const Execution& execution : record.executions) {
    const protocol::RuntimeReport& report = execution.report;
    if (report.stop == protocol::Stop::budget &&
        report.warp_instructions >= report.stopped_launch_instructions + budget / 2)
      return report.launches;
  }
  return 0;
}

/// What the run would need to the end of its launch, if the budget went on blocks that end. Else 0.
double instructions_foreseen(const Record& record) {
  for (const Execution& execution : record.executions) {
    const protocol::RuntimeReport& report = execution.report;
    if (const double share = report.stopped_share_of_blocks; share > 0)
      return report.warp_instructions + report.stopped_launch_instructions * (1 / share - 1);
  }
  return 0;
}

Record as_only_slow(Record record) {
  record.status = Status::pending;
  record.reason = feedback::notes::longer_than_the_emulator_waits;
  record.needs_gpu = true;
  return record;
}

bool may_need_more(const Record& record) { return std::ranges::any_of(record.executions, may_be_only_long); }

bool ends_in_a_proven_loop(const Execution& execution) {
  const std::vector<protocol::Fact>& facts = execution.report.facts;
  const auto* kernel = facts.empty() ? nullptr : std::get_if<fact::UnfinishedKernel>(&facts.back().what);
  return kernel != nullptr && kernel->ending == fact::UnfinishedKernel::Ending::endless_loop;
}

/// A plain run finds out several times sooner that the blocks are too many for the larger budget too.
bool is_in_vain_to_observe(Service& service, const Spec& spec, const Record& modest) {
  const protocol::Experiment& asked = spec.experiment;
  return (asked.check_safety || asked.count_efficiency) && instructions_foreseen(modest) > 0 &&
         spent_budget(service.run(spec.as(
             Manner::emulated, {.instruction_budget = asked.instruction_budget, .luck = asked.luck})));
}

/// Empty if the reference cannot finish the test on the emulator.
std::optional<std::uint64_t> budget_earned(Service& service, const Spec& spec) {
  if (!service.runner().has_reference()) return budget_with_no_reference;
  const Record& reference = counts_of_the_reference(service, spec.as(Manner::emulated));
  if (!reference.passed()) return std::nullopt;
  return instructions_in(reference) * times_the_reference;
}

}  // namespace

std::uint64_t instructions_in(const Record& record) {
  std::uint64_t count = 0;
  for (const Execution& execution : record.executions) count += execution.report.warp_instructions;
  return count;
}

bool spent_budget(const Record& record) {
  return std::ranges::any_of(record.executions, [](const Execution& execution) {
    return execution.report.stop == protocol::Stop::budget;
  });
}

bool is_proven_endless(const Record& record) {
  return std::ranges::any_of(record.executions, ends_in_a_proven_loop);
}

bool may_be_only_long(const Execution& execution) {
  return execution.report.stop == protocol::Stop::budget && !ends_in_a_proven_loop(execution);
}

const Record& checked_run(Service& service, const Spec& spec) {
  return service.run(spec.as(Manner::emulated, {.instruction_budget = modest_budget, .check_safety = true}));
}

Record emulate(Service& service, Spec spec) {
  if (spec.experiment.instruction_budget > 0) return service.run(spec);
  spec.experiment.instruction_budget = modest_budget;
  return emulate_further(service, spec, service.run(spec));
}

Record emulate_further(Service& service, Spec spec, Record record) {
  if (!may_need_more(record)) return record;
  const std::optional<std::uint64_t> earned = budget_earned(service, spec);
  if (!earned) return Record::undecided(spec.test, feedback::notes::too_large_for_the_emulator, true);
  std::uint64_t& budget = spec.experiment.instruction_budget;
  budget = std::clamp(*earned, modest_budget, greatest_budget);
  // Blocks that end may be right, however many they are. But no card could decide a count.
  const bool may_be_slow = !spec.experiment.count_efficiency;
  if (const double foreseen = may_be_slow ? instructions_foreseen(record) : 0; foreseen > budget) {
    if (foreseen > std::max<double>(2 * budget, instructions_worth_waiting_for))
      return as_only_slow(std::move(record));
    budget = std::min<double>(2 * foreseen, greatest_budget);
  }
  if (budget > modest_budget && !is_in_vain_to_observe(service, spec, record)) record = service.run(spec);
  if (!may_need_more(record)) return record;

  if (const std::uint64_t repeats = repeats_that_spent(budget, record); repeats > 0) {
    // With its kernels skipped, a loop that averages a time soon ends, and one that is endless does not.
    const Record& skipping = service.run(spec.as(Manner::emulated, {.skip_kernels = true}));
    if (skipping.timed_out() && service.runner().has_reference() && *earned <= greatest_budget)
      return skipping;
    if (repeats < most_repeats && !skipping.timed_out()) {
      budget = std::min(greatest_budget, budget * most_repeats / repeats);
      record = service.run(spec);
    }
  }
  const bool may_end_on_a_card = !service.runner().has_reference() || *earned > greatest_budget ||
                                 repeats_that_spent(budget, record) > 0 ||
                                 (may_be_slow && instructions_foreseen(record) > 0);
  return may_need_more(record) && may_end_on_a_card ? as_only_slow(std::move(record)) : record;
}

}  // namespace cugrade::runs
