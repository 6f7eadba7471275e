#include "testkit/runner.hpp"

#include <fmt/core.h>

#include "testkit/card_lock.hpp"
#include "testkit/open_card.hpp"

namespace cugrade::testkit {
namespace {

constexpr std::size_t most_started_tests = 24;
constexpr std::size_t most_early_contexts = 4;
// A small test that takes longer than this on a card may be stuck.
constexpr double patience_seconds = 0.3;
constexpr double latency_of_a_crowded_card = 0.01;
constexpr std::uint64_t spare_card_bytes = 256 << 20;

/// Empty if the card is fit for a test with this much data.
std::string card_problem(const protocol::CardState& state, std::uint64_t data_bytes) {
  if (!state.problem.empty() || state.free_bytes >= spare_card_bytes + 2 * data_bytes) return state.problem;
  return fmt::format("The card has only {} MB of free memory.", state.free_bytes >> 20);
}

TestResult pending_result(const Test& test, std::string reason) {
  return {.test = test, .status = TestStatus::pending, .reason = std::move(reason)};
}

}  // namespace

std::vector<StartedTest> Runner::prepare(const std::vector<Test>& tests) {
  std::vector<StartedTest> started;
  std::size_t early_contexts = 0;
  for (const Test& test : tests) {
    StartedTest& next = started.emplace_back(StartedTest{test});
    if (started.size() > most_started_tests) continue;
    next.script = bench_.start(test);
    if (!bench_.setup().card) {
      // It would only waste the cores on making its inputs.
      if (next.script->is_large()) next.script.reset();
      continue;
    }
    const Opening opening = next.script->opening();
    if (opening.invocation != nullptr) shared_.warm_up(bench_.card_options());
    if (opening.program != nullptr && early_contexts++ < most_early_contexts) {
      keep_open(*bench_.setup().card);
      next.program = std::make_unique<worker::Worker>(bench_.card_options(), opening.program->input);
    }
  }
  return started;
}

TestResult Runner::on_emulator(const Test& test, const Subject& subject, std::unique_ptr<Script> script) {
  if (!emulated_) {
    emulated_ = bench_.emulate(test, subject, {}, std::move(script));
    bench_.locate_fault(*emulated_, subject);
    if (emulated_->timed_out()) bench_.note_hang();
  }
  return *emulated_;
}

TestResult Runner::on_card(StartedTest started, const Subject& subject, bool patient,
                           std::uint64_t& data_bytes) {
  if (!started.script) started.script = bench_.start(started.test);
  const bool large = started.script->is_large();
  shared_.retire_if_worn();
  Session session(subject, patient ? bench_.patient_card_options() : bench_.card_options(large),
                  shared_.worker);
  session.early_program = std::move(started.program);
  if (!large)
    session.impatience = {patience_seconds, [&] { return on_emulator(started.test, subject).timed_out(); }};
  const CardLock after_any_timing(bench_.setup().card->uuid, CardLock::Need::testing);
  TestResult result = bench_.play(started.test, *started.script, session);
  data_bytes = session.data_bytes();
  return result;
}

TestResult Runner::decide(StartedTest started, const Subject& subject) {
  emulated_.reset();
  const Test test = started.test;
  if (!bench_.setup().card) return on_emulator(test, subject, std::move(started.script));
  if (!known_faults_.empty()) {
    TestResult result = on_emulator(test, subject);
    if (result.failed() && known_faults_.contains(cause_key(result.failure))) return result;
  }
  const std::lock_guard lock(shared_.in_use);
  std::uint64_t data_bytes = 0;
  TestResult result = on_card(std::move(started), subject, false, data_bytes);
  return result.status == TestStatus::passed ? result : reconsider(std::move(result), subject, data_bytes);
}

const protocol::CardState& Runner::replace_worker() {
  shared_.worker.reset();
  shared_.worker = std::make_unique<worker::Worker>(bench_.card_options());
  return shared_.worker->card_at_start();
}

bool Runner::is_sound_on_emulator(const Test& test, const Subject& subject) {
  const TestResult replay = bench_.emulate(test, subject, {.check_safety = true});
  for (const worker::Execution& execution : replay.executions) {
    for (const protocol::Observation& observation : execution.report.observations) {
      if (observation.finding.kind != FindingKind::leak) return false;
    }
  }
  return replay.status == TestStatus::passed;
}

TestResult Runner::reconsider(TestResult result, const Subject& subject, std::uint64_t data_bytes) {
  result = rule_out_the_card(std::move(result), subject, data_bytes);
  if (!result.failed() || result.failure.finding.kind != FindingKind::wrong_result) return result;
  if (!(result.large ? back_ends_disagree_ : is_sound_on_emulator(result.test, subject))) return result;
  back_ends_disagree_ = true;
  result.status = TestStatus::pending;
  result.reason =
      "A result is wrong on the card, but right and free of faults on the emulator; staff must decide.";
  return result;
}

TestResult Runner::rule_out_the_card(TestResult result, const Subject& subject, std::uint64_t data_bytes) {
  const bool is_plainly_wrong = result.failed() && !result.failure.is_fault;
  if (is_plainly_wrong && !result.ran_main) {
    if (!shared_.worker || result.failure.finding.kind == FindingKind::compile_error) return result;
    if (card_problem(shared_.worker->card_now(), data_bytes).empty()) return result;
  } else if (result.failed() && !result.large) {
    TestResult emulated = on_emulator(result.test, subject);
    const bool cost_a_context = !result.executions.empty();
    if (emulated.failed() && emulated.failure.is_fault && cost_a_context)
      known_faults_.insert(cause_key(emulated.failure));
    if (emulated.failed()) return emulated;
  } else if (result.timed_out() && bench_.has_hung()) {
    return result;
  }

  if (const std::string problem = card_problem(replace_worker(), data_bytes); !problem.empty()) {
    return pending_result(result.test, problem);
  }
  // A wrong value gets no second chance at a race.
  if (!is_plainly_wrong && !(result.timed_out() && bench_.has_hung())) {
    result = on_card({result.test}, subject, true, data_bytes);
    if (result.timed_out()) {
      const protocol::CardState& state = replace_worker();
      if (!state.problem.empty()) return pending_result(result.test, state.problem);
      if (state.latency_seconds > latency_of_a_crowded_card) {
        return pending_result(result.test, "The card is too busy to tell a slow program from a stuck one.");
      }
      bench_.note_hang();
    }
  }
  bench_.locate_fault(result, subject);
  return result;
}

}  // namespace cugrade::testkit
