#include "runs/emulated/large.hpp"

#include <algorithm>

#include "feedback/run_notes.hpp"
#include "runs/emulated/budget.hpp"
#include "support/errors.hpp"

namespace cugrade::runs {
namespace {

constexpr std::uint64_t most_instructions_of_an_answer = 5 * most_instructions_of_a_large_test;

struct Room {
  std::uint64_t instructions;
  std::uint64_t times_the_reference;
};
/// An average takes some hundreds of launches, and a kernel that uses one lane of each warp 32 times the
/// work.
constexpr Room usual_room{100'000'000, 48};
constexpr Room room_after_a_failure{10'000'000, 3};

bool has_a_reference_that_builds(Service& service) try {
  return service.runner().has_reference();
} catch (const InputError&) {
  return false;
}

bool outgrew_the_emulator(const Record& record) {
  const auto is_out_of_memory = [](const protocol::Fact& fact) {
    const auto* call = std::get_if<fact::RefusedCall>(&fact.what);
    return call != nullptr && (call->reason == fact::Reason::out_of_memory ||
                               call->reason == fact::Reason::too_many_registrations);
  };
  if (!record.failed() || is_proven_endless(record)) return false;
  return record.timed_out() || std::ranges::any_of(record.executions, [&](const Execution& execution) {
           return execution.outcome.ending == sandbox::Ending::memory_limit ||
                  std::ranges::any_of(execution.report.facts, is_out_of_memory);
         });
}

Record large_and_undecided(const Test& test, const char* reason) {
  Record record = Record::undecided(test, reason, true);
  record.large = true;
  return record;
}

}  // namespace

Record left_to_a_card(const Test& test) { return large_and_undecided(test, feedback::notes::large_test); }

std::optional<std::uint64_t> budget_for_large(Service& service, const Spec& spec, bool has_failed) {
  // In a handout, the answer itself must stay within the limit.
  if (!has_a_reference_that_builds(service)) return most_instructions_of_a_large_test;
  const Record& reference =
      service.run({.whose = Whose::reference,
                   .test = spec.test,
                   .experiment = {.instruction_budget = most_instructions_of_a_large_test},
                   .runs_if_large = true});
  if (reference.needs_gpu || spent_budget(reference)) return std::nullopt;
  if (reference.executions.empty()) return most_instructions_of_an_answer;
  const Room room = has_failed ? room_after_a_failure : usual_room;
  return std::min(room.instructions + room.times_the_reference * instructions_in(reference),
                  most_instructions_of_an_answer);
}

Record emulate_large(Service& service, Spec spec, bool has_failed) {
  const std::optional<std::uint64_t> budget =
      budget_for_large(service, spec, has_failed || spec.patience == Patience::after_a_hang);
  if (!budget) return left_to_a_card(spec.test);
  spec.runs_if_large = true;
  spec.experiment.instruction_budget = *budget;
  spec.experiment.may_give_up = spec.patience != Patience::after_a_hang;
  const Record& record = service.run(spec);
  // An answer that ran away on a small input has no excuse on a large one.
  if (spec.patience == Patience::after_a_hang || !outgrew_the_emulator(record)) return record;
  return large_and_undecided(spec.test, feedback::notes::large_test_outgrew_the_emulator);
}

}  // namespace cugrade::runs
