#include "testkit/bench.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/wire.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "worker/trouble.hpp"

namespace cugrade::testkit {
namespace {

// In warp instructions.
constexpr std::uint64_t modest_budget = 10'000'000;
constexpr std::uint64_t budget_with_no_reference = 100'000'000;
constexpr std::uint64_t greatest_budget = 1'000'000'000;
constexpr std::uint64_t times_the_reference = 256;
constexpr std::uint64_t most_repeats = 50'000;
// Far below the emulator's speed, so that the budget ends a kernel before the clock does.
#ifdef __SANITIZE_ADDRESS__
constexpr double slowest_instructions_per_second = 5e5;
#else
constexpr double slowest_instructions_per_second = 2e6;
#endif
constexpr double slowdown_when_observed = 4;
constexpr double patience_with_a_card = 5;

bool spent_budget(const TestResult& result) {
  return std::ranges::any_of(result.executions, [](const worker::Execution& execution) {
    return execution.report.stop == protocol::Stop::budget;
  });
}

/// How many launches the budget went on, as when a time is averaged; 0 if one of them took most of it.
std::uint64_t repeats_that_spent(std::uint64_t budget, const TestResult& result) {
  for (const worker::Execution& execution : result.executions) {
    const protocol::RuntimeReport& report = execution.report;
    if (report.stop == protocol::Stop::budget && report.stopped_launch_instructions < budget / 2)
      return report.launches;
  }
  return 0;
}

TestResult left_for_a_card(TestResult result, std::string reason) {
  result.needs_gpu = true;
  result.status = TestStatus::pending;
  result.reason = std::move(reason);
  return result;
}

}  // namespace

std::unique_ptr<Script> Bench::start(const Test& test) {
  const std::uint64_t seed = Digest().add(std::to_string(setup_.seed)).add(test.name).number();
  if (test.program_case == nullptr) return start_hosted_test(test, setup_.assignment, seed);
  return start_program_case(
      *test.program_case, setup_.assignment, seed,
      [this](const RunProgram& request, const ReferenceHost& host) { return ask_reference(request, host); });
}

worker::Options Bench::card_options(bool large) const {
  worker::Options options{.card = setup_.card,
                          .limits = setup_.assignment.limits,
                          .author = setup_.author,
                          .single_queue = setup_.card.has_value()};
  double& seconds = options.limits.seconds;
  options.own_code_seconds = has_hung_ && !large ? std::min(seconds, std::max(0.2, seconds / 10)) : seconds;
  if (has_hung_) seconds = std::min(seconds, std::max(1.0, seconds / 4));
  return options;
}

worker::Options Bench::patient_card_options() const {
  worker::Options options = Bench(setup_).card_options();
  options.limits.seconds *= patience_with_a_card;
  return options;
}

worker::Options Bench::emulator_options(const protocol::Experiment& experiment) const {
  worker::Options options = card_options();
  options.card.reset();
  options.experiment = experiment;
  options.experiment.seed = setup_.seed;
  if (experiment.trace) options.streams = sandbox::Streams::merged;
  const bool observed = experiment.check_safety || experiment.count_efficiency;
  options.limits.seconds += (observed ? slowdown_when_observed : 1) * experiment.instruction_budget /
                            slowest_instructions_per_second / (has_hung_ ? 4 : 1);
  // Device memory, and the checkers' record of it, are the worker's own here.
  options.limits.memory_mb *= 2;
  return options;
}

std::string Bench::reason_to_show(const Halt& halt, const Test& test) const {
  const std::size_t quoted = halt.pending.find(": ");
  const bool is_secret = test.hidden && setup_.assignment.hidden_feedback != HiddenFeedback::full;
  return is_secret && quoted != std::string::npos ? halt.pending.substr(0, quoted) + '.' : halt.pending;
}

TestResult Bench::play(const Test& test, Script& script, Session& session) {
  TestResult result{test};
  session.forgives_overruns = setup_.assignment.is_advisory(FindingKind::out_of_bounds);
  try {
    script.play(session);
  } catch (const Halt& halt) {
    result = {test, halt.pending.empty() ? TestStatus::failed : TestStatus::pending, halt.failure,
              reason_to_show(halt, test)};
  }
  result.executions = std::move(session.executions);
  result.large = script.is_large();
  result.ran_main = session.ran_main();
  result.needs_gpu = result.failure.finding.kind == FindingKind::unsupported;
  return result;
}

TestResult Bench::emulate_once(const Test& test, const Subject& subject,
                               const protocol::Experiment& experiment, std::unique_ptr<Script> started) {
  const std::unique_ptr<Script> script = started ? std::move(started) : start(test);
  if (script->is_large() && !experiment.skip_kernels) {
    return left_for_a_card({.test = test, .large = true}, "Large tests need a GPU.");
  }
  std::unique_ptr<worker::Worker> worker;
  Session session(subject, emulator_options(experiment), worker);
  TestResult result = play(test, *script, session);
  if (worker) {
    const auto trouble = worker::trouble_with_record(result.executions.emplace_back(worker->finish()));
    if (trouble && result.status == TestStatus::passed) {
      result.status = trouble->is_pending() ? TestStatus::pending : TestStatus::failed;
      const Finding finding = trouble->finding.value_or(Finding());
      result.failure = {.finding = finding, .summary = finding.message};
      result.reason = trouble->pending;
    }
  }
  if (result.timed_out() && !spent_budget(result)) note_hang();
  if (!result.ran_main && !result.executions.empty()) {
    sandbox::Outcome& outcome = result.executions.back().outcome;
    outcome.output.insert(0, session.printed().output);
    outcome.errors.insert(0, session.printed().errors);
  }
  return result;
}

TestResult Bench::emulate(const Test& test, const Subject& subject, protocol::Experiment experiment,
                          std::unique_ptr<Script> started) {
  if (experiment.instruction_budget > 0) return emulate_once(test, subject, experiment, std::move(started));
  experiment.instruction_budget = modest_budget;
  TestResult result = emulate_once(test, subject, experiment, std::move(started));
  if (!spent_budget(result)) return result;

  std::uint64_t earned = budget_with_no_reference;
  if (reference() != nullptr) {
    const std::optional<std::uint64_t> count = reference_instructions(test);
    if (!count)
      return left_for_a_card({.test = test}, "A test is too large for the emulator; it needs a GPU.");
    earned = *count * times_the_reference;
  }
  if (earned > modest_budget) {
    experiment.instruction_budget = std::min(earned, greatest_budget);
    result = emulate_once(test, subject, experiment, nullptr);
  }
  const std::uint64_t repeats = repeats_that_spent(experiment.instruction_budget, result);
  if (repeats > 0 && repeats < most_repeats && experiment.instruction_budget < greatest_budget) {
    experiment.instruction_budget =
        std::min(greatest_budget, experiment.instruction_budget * most_repeats / repeats);
    result = emulate_once(test, subject, experiment, nullptr);
  }
  const bool may_end_on_a_card = reference() == nullptr || earned > greatest_budget ||
                                 repeats_that_spent(experiment.instruction_budget, result) > 0;
  if (spent_budget(result) && may_end_on_a_card) {
    return left_for_a_card(std::move(result),
                           "A kernel ran for longer than the emulator can wait; a GPU must decide.");
  }
  return result;
}

void Bench::locate_fault(TestResult& result, const Subject& subject) {
  if (!result.failed() || result.large || result.timed_out() ||
      result.failure.finding.kind == FindingKind::limit)
    return;
  if (!result.failure.is_fault && !result.ran_main) return;
  const TestResult replay = emulate(result.test, subject, {.check_safety = true});
  for (const worker::Execution& execution : replay.executions) {
    std::optional<Finding> fault = worker::first_fault(execution.report);
    if (!fault || setup_.assignment.is_advisory(fault->kind)) continue;
    if (fault->where.line == 0) fault->where = result.failure.finding.where;
    result.failure = {.finding = std::move(*fault), .is_fault = true};
    return;
  }
}

const Subject* Bench::reference() {
  if (!reference_) {
    if (std::optional<Path> library = setup_.reference()) reference_.emplace(std::move(*library));
  }
  return reference_ ? &*reference_ : nullptr;
}

std::optional<std::uint64_t> Bench::reference_instructions(const Test& test) {
  Digest key;
  key.add("instructions").add(reference()->library().string()).add(test.library.string()).add(test.name);
  key.add(std::to_string(setup_.seed));
  if (test.program_case != nullptr) key.add(protocol::to_wire(*start(test)->opening().program));
  try {
    const Path entry = setup_.cache.find_or_make(key.hex(), [&](const Path& folder) {
      const TestResult result =
          Bench(setup_).emulate_once(test, *reference(), {.instruction_budget = greatest_budget}, nullptr);
      if (result.status != TestStatus::passed) throw Halt{};
      std::uint64_t count = 0;
      for (const worker::Execution& execution : result.executions)
        count += execution.report.warp_instructions;
      write_files(folder, {{"count", std::to_string(count)}});
    });
    return std::stoull(read_file(entry / "count"));
  } catch (const Halt&) {
    return std::nullopt;
  }
}

// The card also answers for an emulator that cannot, but it has no made-up clock.
Answer Bench::ask_reference(const RunProgram& request, const ReferenceHost& host) {
  if (reference() == nullptr)
    throw Halt{.pending = "A case is compared with the reference, which is not here."};
  const auto run_with = [&](const worker::Options& options) -> std::optional<Answer> {
    std::unique_ptr<worker::Worker> unused;
    try {
      return Session(*reference(), options, unused).run(request);
    } catch (const Halt&) {
      return std::nullopt;
    }
  };
  Digest key;
  key.add("answer").add(reference()->library().string()).add(protocol::to_wire(request));
  key.add(host ? protocol::encode(*host) : "").add(setup_.card ? setup_.card->uuid : "");
  const Path entry = setup_.cache.find_or_make(key.hex(), [&](const Path& folder) {
    std::optional<Answer> answer;
    if (host) {
      protocol::Experiment experiment = *host;
      experiment.instruction_budget = greatest_budget;
      worker::Options options = Bench(setup_).emulator_options(experiment);
      options.streams = worker::Options().streams;
      answer = run_with(options);
    }
    if (!answer && setup_.card && !(host && host->trace)) answer = run_with(patient_card_options());
    if (!answer) throw Halt{.pending = "The reference could not run a case here."};
    write_files(folder, {{"answer", protocol::to_wire(*answer)}});
  });
  return protocol::from_wire<Answer>(read_file(entry / "answer")).value();
}

}  // namespace cugrade::testkit
