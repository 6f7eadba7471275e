#include "runs/stage.hpp"

#include <algorithm>
#include <cmath>

#include "runs/early_end.hpp"
#include "runs/lent_files.hpp"
#include "runs/reference.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"

namespace cugrade::runs {
namespace {

// Far below the emulator's speed, so that the budget ends a kernel before the clock does.
#ifdef __SANITIZE_ADDRESS__
constexpr double slowest_instructions_per_second = 5e5;
#else
constexpr double slowest_instructions_per_second = 2e6;
#endif
constexpr double slowdown_when_observed = 4;
constexpr double generosity = 5;
// Fewer than the emulator answers, and ten times what a course's longest program makes.
constexpr double calls_per_second = 200'000;

namespace brief {
constexpr double own_code_seconds = 0.25;
constexpr double instructions_per_second = 1e7;
constexpr std::uint64_t calls = 25'000;
constexpr std::size_t memory_mb = 256;
}  // namespace brief

class MainScript : public Script {
 public:
  explicit MainScript(protocol::ProgramInput input) : request_{std::move(input), true} {}

  bool is_large() override { return false; }
  Opening opening() override { return {.program = &request_}; }
  void play(Session& session) override { session.run(request_); }

 private:
  RunProgram request_;
};

std::uint64_t call_budget_for(const Spec& spec, const Limits& limits) {
  if (spec.patience == Patience::brief) return brief::calls;
  return std::llround(calls_per_second *
                      (spec.experiment.may_give_up ? std::min(limits.seconds, 1.0) : limits.seconds));
}

void add_the_emulator(const Spec& spec, Options& options) {
  const bool is_brief = spec.patience == Patience::brief;
  protocol::Experiment& experiment = options.experiment = spec.experiment;
  if (spec.whose == Whose::submission) experiment.call_budget = call_budget_for(spec, options.limits);
  if (experiment.trace && experiment.made_up_seconds == 0) options.streams = sandbox::Streams::merged;
  const bool observed = experiment.check_safety || experiment.count_efficiency;
  // A program that retries a failing call for ever must not get the kernels' time as well.
  if (experiment.trace && !observed && experiment.made_up_seconds == 0) return;
  if (!experiment.skip_kernels) {
    const double speed = is_brief ? brief::instructions_per_second : slowest_instructions_per_second;
    options.limits.seconds += (observed ? slowdown_when_observed : 1) * experiment.instruction_budget /
                              speed / (spec.patience == Patience::after_a_hang ? 4 : 1);
  }
  // Device memory, and the checkers' record of it, count against the limit here.
  options.limits.memory_mb *= 2;
}

}  // namespace

Stage::Stage(Setup setup)
    : setup_(std::move(setup)),
      submission_(std::async(std::launch::deferred,
                             [this] { return std::make_unique<Subject>(setup_.submission()); })),
      reference_(std::async(std::launch::deferred, [this] {
        const std::optional<Path> library = setup_.reference();
        return library ? std::make_unique<Subject>(*library) : nullptr;
      })) {}

const Subject& Stage::subject(Whose whose) const {
  if (whose == Whose::submission) return *submission_.get();
  return reference() != nullptr ? *reference() : throw GraderError("there is no reference to run");
}

std::unique_ptr<Script> Stage::start(const Spec& spec, Service& service) const {
  if (spec.main) return std::make_unique<MainScript>(*spec.main);
  const Test& test = spec.test;
  const std::uint64_t seed = Digest().add(std::to_string(spec.experiment.seed)).add(test.name).number();
  if (test.program_case == nullptr) return start_hosted_test(test, setup_.assignment, seed);
  return start_program_case(*test.program_case, setup_.assignment, seed,
                            reference_behind(service, setup_.card.has_value()));
}

Options Stage::options_for(const Spec& spec, bool large) const {
  Options options{.limits = setup_.assignment.limits,
                  .author = spec.whose == Whose::reference ? sandbox::Author::user : setup_.author};
  options.lent = data_of(setup_.assignment);
  double& seconds = options.limits.seconds;
  const bool hurried = spec.patience == Patience::after_a_hang;
  options.own_code_seconds = hurried && !large ? std::min(seconds, std::max(0.2, seconds / 10)) : seconds;
  if (hurried) seconds = std::min(seconds, std::max(1.0, seconds / 4));
  if (spec.patience == Patience::brief) {
    if (!large) options.own_code_seconds = std::min(seconds, brief::own_code_seconds);
    seconds = std::min(seconds, std::max(1.0, seconds / 10));
  }
  if (spec.patience == Patience::generous) seconds *= generosity;
  if (spec.manner == Manner::emulated) {
    const std::size_t memory_mb = options.limits.memory_mb;
    if (spec.patience != Patience::generous) options.alone = {options.own_code_seconds, memory_mb};
    if (spec.patience == Patience::brief) options.alone.memory_mb = std::min(memory_mb, brief::memory_mb);
    add_the_emulator(spec, options);
  } else {
    options.card = setup_.card;
    options.single_queue = true;
  }
  return options;
}

// A hidden test's reason is cut before the words of a worker, which has seen its input.
void Stage::note_early_end(const EndTest& end, Record& record) const {
  const std::size_t quoted = end.pending.find(": ");
  const bool is_secret = record.test.hidden && setup_.assignment.hidden_feedback != HiddenFeedback::full;
  record.status = end.pending.empty() ? Status::failed : Status::pending;
  record.failure = end.failure;
  record.reason =
      is_secret && quoted != std::string::npos ? end.pending.substr(0, quoted) + '.' : end.pending;
  record.needs_gpu = end.failure.finding.kind == FindingKind::unsupported;
}

Record Stage::play(const Test& test, Script& script, Session& session) const {
  Record record{test};
  session.forgives_overruns = setup_.assignment.is_advisory(FindingKind::out_of_bounds);
  try {
    script.play(session);
  } catch (const EndTest& end) {
    note_early_end(end, record);
  }
  record.executions = std::move(session.executions);
  // A test has compared the files by now, and a record is kept for the whole grade.
  for (Execution& execution : record.executions) {
    if (!test.name.empty()) execution.files.clear();
  }
  record.large = script.is_large();
  record.ran_main = session.ran_main();
  record.kernels = session.kernels();
  record.data_bytes = session.data_bytes();
  record.transcript = session.transcript;
  return record;
}

Record Stage::play_alone(const Spec& spec, Script& script, const Options& options) const {
  std::unique_ptr<Worker> worker;
  Session session(subject(spec.whose), options, worker);
  Record record = play(spec.test, script, session);
  if (worker) {
    const auto early_end = early_end_in_record(record.executions.emplace_back(worker->finish()));
    if (early_end && record.passed() && !options.card) {
      const Finding finding = early_end->finding.value_or(Finding());
      note_early_end({{.finding = finding, .summary = finding.message}, early_end->pending}, record);
    }
  }
  if (!record.ran_main && !record.executions.empty()) {
    sandbox::Outcome& outcome = record.executions.back().outcome;
    outcome.output.insert(0, session.printed().output);
    outcome.errors.insert(0, session.printed().errors);
  }
  return record;
}

}  // namespace cugrade::runs
