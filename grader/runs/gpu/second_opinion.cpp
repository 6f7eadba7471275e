#include "runs/gpu/second_opinion.hpp"

#include <algorithm>

#include "feedback/repeats.hpp"
#include "feedback/run_notes.hpp"
#include "runs/emulated/budget.hpp"
#include "runs/emulated/diagnosis.hpp"
#include "runs/emulated/large.hpp"

namespace cugrade::runs {
namespace {

constexpr double latency_of_a_crowded_card = 0.01;
constexpr std::uint64_t spare_card_bytes = 256 << 20;

/// Empty if the card is fit for a test with this much data.
std::string card_problem(const protocol::CardState& state, std::uint64_t data_bytes) {
  if (!state.problem.empty() || state.free_bytes >= spare_card_bytes + 2 * data_bytes) return state.problem;
  return feedback::notes::card_is_full(state.free_bytes);
}

bool printed_too_much(const Record& record) {
  return std::ranges::any_of(record.executions, [](const Execution& execution) {
    return execution.outcome.ending == sandbox::Ending::output_limit;
  });
}

}  // namespace

const Record& run_on_the_card(Service& service, const Spec& spec, Patience patience) {
  Spec on_card = spec.as(Manner::on_card);
  on_card.patience = patience;
  return service.run(on_card);
}

Record CardJudge::decide(const Spec& spec) {
  if (!known_faults_.empty()) {
    Record emulated = on_the_emulator(spec);
    if (emulated.large && emulated.needs_gpu) {
      Spec hurried = spec.as(Manner::emulated);
      if (has_hung_) hurried.patience = Patience::after_a_hang;
      emulated = diagnosed(emulate_large(service_, hurried, true), service_, spec);
    }
    if (emulated.failed() && known_faults_.contains(feedback::cause_key(emulated.failure))) return emulated;
  }
  Record record = run_on_the_card(service_, spec, has_hung_ ? Patience::after_a_hang : Patience::brief);
  if (record.passed()) return record;
  // Not every long test is marked as large, and the emulator would take minutes over it.
  if (record.failed() && !record.failure.is_fault)
    record.large = record.large || spent_budget(checked_run(service_, spec));
  return reconsider(std::move(record), spec);
}

Record CardJudge::measure(const Spec& spec) {
  Record record = service_.run_afresh(spec);
  if (record.measurement) return record;
  // A test of speed is seldom marked as large, and the emulator would take minutes over it.
  record.large = record.large || spent_budget(checked_run(service_, spec));
  record = reconsider(std::move(record), spec);
  // If it passes now, something disturbed the first try.
  record.measurement = {.disturbed = true};
  return record;
}

Record CardJudge::on_the_emulator(const Spec& spec) {
  Record record = decide_on_the_emulator(service_, spec);
  has_hung_ = has_hung_ || record.timed_out();
  return record;
}

protocol::CardState CardJudge::check_the_card(const Spec& spec) {
  return service_.run_afresh({.whose = spec.whose, .manner = Manner::card_check}).card.value();
}

bool CardJudge::is_sound_on_the_emulator(const Spec& spec) {
  const Record replay = emulate(service_, spec.as(Manner::emulated, {.check_safety = true}));
  for (const Execution& execution : replay.executions) {
    for (const protocol::Fact& fact : execution.report.facts) {
      if (fact.kind != FindingKind::leak) return false;
    }
  }
  return replay.passed();
}

Record CardJudge::reconsider(Record record, const Spec& spec) {
  // An older card runs other code than the emulator, which the student may never have meant to run.
  const bool ran_older_code = record.ran_older_code;
  record = rule_out_the_card(std::move(record), spec);
  if (!record.failed() || (record.failure.finding.kind != FindingKind::wrong_result && !ran_older_code))
    return record;
  if (!(record.large ? back_ends_disagree_ : is_sound_on_the_emulator(spec))) return record;
  back_ends_disagree_ = true;
  record.status = Status::pending;
  record.reason = feedback::notes::back_ends_disagree;
  return record;
}

Record CardJudge::rule_out_the_card(Record record, const Spec& spec) {
  const bool is_plainly_wrong = record.failed() && !record.failure.is_fault;
  if (is_plainly_wrong && !record.ran_main) {
    if (!record.card || card_problem(*record.card, record.data_bytes).empty())
      return diagnosed(std::move(record), service_, spec);
  } else if (record.failed() && !record.large) {
    Record emulated = on_the_emulator(spec);
    const bool cost_a_context = !record.executions.empty();
    if (emulated.failed() && emulated.failure.is_fault && cost_a_context)
      known_faults_.insert(feedback::cause_key(emulated.failure));
    if (emulated.failed()) return emulated;
  }
  const bool hung_again = record.timed_out() && has_hung_;
  if ((hung_again && record.large) || printed_too_much(record)) return record;
  if (record.large && !record.timed_out()) {
    // Any card refuses that launch.
    Record explained = diagnosed(record, service_, spec);
    if (explained.failure.finding.kind == FindingKind::api_error) return explained;
  }
  const protocol::CardState state = check_the_card(spec);
  if (const std::string problem = card_problem(state, record.data_bytes); !problem.empty())
    return Record::undecided(record.test, problem);
  const bool is_crowded = state.latency_seconds > latency_of_a_crowded_card;
  const bool had_its_time = record.timed_out() && spec.manner == Manner::timed && !is_crowded;
  // A wrong value gets no second chance at a race.
  if (is_plainly_wrong || hung_again || had_its_time) return diagnosed(std::move(record), service_, spec);
  return diagnosed(try_again(spec, is_crowded ? Patience::generous : Patience::usual), service_, spec);
}

Record CardJudge::try_again(const Spec& spec, Patience patience) {
  const Record& record = run_on_the_card(service_, spec, patience);
  if (!record.timed_out()) return record;
  const protocol::CardState state = check_the_card(spec);
  if (!state.problem.empty()) return Record::undecided(spec.test, state.problem);
  if (state.latency_seconds > latency_of_a_crowded_card)
    return Record::undecided(spec.test, feedback::notes::too_busy_to_tell);
  has_hung_ = true;
  return record;
}

}  // namespace cugrade::runs
