#include "runs/session.hpp"

#include <fcntl.h>

#include "feedback/notes.hpp"
#include "runs/early_end.hpp"
#include "support/errors.hpp"
#include "testkit/compare_text.hpp"
#include "testkit/numbers.hpp"

namespace cugrade::runs {

using namespace testkit;

namespace {

Descriptor copy_of(int file) {
  return Descriptor(checked(fcntl(file, F_DUPFD_CLOEXEC, 0), "keep a file open"));
}

std::string last_words_of(const sandbox::Outcome& outcome) {
  const std::string_view text = outcome.errors.empty() ? outcome.output : outcome.errors;
  std::size_t start = text.size() > 400 ? text.find('\n', text.size() - 400) + 1 : 0;
  return excerpt_of(text.substr(start));
}

void end_if_cut_short(const Execution& execution) {
  const std::optional<EarlyEnd> early_end = early_end_of(execution);
  if (!early_end) return;
  TestFinding failure{.finding = early_end->finding.value_or(Finding()), .is_fault = !execution.lacks_main};
  Finding& finding = failure.finding;
  const bool from_runtime =
      execution.report.stop != protocol::Stop::none || finding.kind == FindingKind::host_pointer;
  if (!from_runtime) failure.summary = finding.message;
  if (finding.kind == FindingKind::crash) finding.detail = last_words_of(execution.outcome);
  // Where a loop was when it was stopped is a matter of chance.
  if (finding.kind == FindingKind::timeout) failure.cause = from_runtime ? "kernel" : "host";
  if (finding.kind == FindingKind::limit) failure.cause = finding.message;
  throw EndTest{failure, early_end->pending};
}

[[noreturn]] void end_for_exit(const sandbox::Outcome& outcome, const feedback::Callee& callee) {
  throw EndTest{feedback::unwanted_exit(outcome, callee, last_words_of(outcome))};
}

}  // namespace

const Signatures& Subject::signatures() const {
  const toolchain::LineTable& table = lines();
  const std::lock_guard lock(reading_);
  if (!signatures_) signatures_.emplace(library_, table);
  return *signatures_;
}

const toolchain::LineTable& Subject::lines() const {
  const std::lock_guard lock(reading_);
  if (!lines_) lines_.emplace(library_);
  return *lines_;
}

void Session::end_for_lost_worker() {
  const Execution& execution = executions.emplace_back(std::exchange(worker_, nullptr)->finish());
  end_if_cut_short(execution);
  end_for_exit(execution.outcome, callee());
}

const toolchain::LibraryFacts& Subject::facts() const {
  const std::lock_guard lock(reading_);
  if (!facts_) facts_ = toolchain::facts_about(library_);
  return *facts_;
}

void Session::provide(std::unique_ptr<Worker>& worker, const ProgramInput& input) {
  if (options_.card && subject_.facts().may_use_streams) {
    options_.single_queue = false;
    if (worker && worker->has_single_queue()) worker.reset();
  }
  if (!worker) worker = std::make_unique<Worker>(options_, input);
}

void Session::require_clean(const protocol::Reply& reply) {
  const protocol::Invocation& invocation = last_call_.request.invocation;
  if (!reply.fault.empty()) {
    executions.push_back(std::exchange(worker_, nullptr)->finish());
    throw EndTest{feedback::failed_on_the_device(callee(), reply.fault)};
  }
  if (reply.overrun_argument == 0 || reply.overrun_argument > invocation.arguments.size() ||
      forgives_overruns)
    return;
  throw EndTest{feedback::overrun(callee(), reply.overrun_argument, reply.overrun_index,
                                  invocation.arguments[reply.overrun_argument - 1].count)};
}

protocol::Reply Session::ask(const protocol::Request& request, std::initializer_list<int> files) {
  const std::optional<protocol::Reply> reply = worker_->ask(request, files, impatience);
  const std::optional<sandbox::Printed> printed = reply ? worker_->take_output() : std::nullopt;
  if (!printed) end_for_lost_worker();
  // Timed repeats print the same again.
  if (std::holds_alternative<protocol::Invoke>(request)) {
    printed_.output += printed->output;
    printed_.errors += printed->errors;
  }
  require_clean(*reply);
  return *reply;
}

Answer Session::invoke(const protocol::Invocation& invocation, int inputs, int outputs) {
  last_call_ = subject_.signatures().bind(invocation);
  const bool is_observed = options_.experiment.check_safety || options_.experiment.focus;
  last_call_.request.guarded = options_.card ? options_.tool.empty() : !is_observed;
  last_call_.request.keep = keeps_calls;
  wanted_result_ = invocation.result;
  if (keeps_calls) kept_ = {invocation, copy_of(inputs), copy_of(outputs), kept_.calls + 1};
  comparisons.clear();
  if (transcript) transcript->begin_call(last_call_.request, last_call_.where, inputs);
  data_bytes_ = std::max(data_bytes_, invocation.input_file_bytes + invocation.output_file_bytes);
  provide(worker_);
  if (!std::exchange(loaded_, true)) {
    worker_->set_time_limits(options_.limits.seconds, options_.own_code_seconds);
    if (!worker_->load(subject_.library())) end_for_lost_worker();
  }
  const std::size_t printed_before = printed_.output.size();
  const protocol::Reply reply = ask(last_call_.request, {inputs, outputs});
  last_error_ = reply.error;
  for (const auto& [name, launches] : reply.kernels) kernels_[name] += launches;
  if (transcript) transcript->end_call(outputs, reply.result);
  return {.result = result_in(reply),
          .output = printed_.output.substr(printed_before),
          .wants_values = transcript != nullptr};
}

std::string Session::result_in(protocol::Reply reply) const {
  if (wanted_result_.size == 0) return "";
  reply.result.resize(std::max(wanted_result_.size, sizeof(double)));
  if (!wanted_result_.is_number()) return reply.result;
  return number_as(wanted_result_, number_at(last_call_.request.invocation.result, reply.result.data()));
}

Execution Session::run_main(const ProgramInput& input, std::initializer_list<int> files, bool replaces) {
  std::unique_ptr<Worker> program =
      replaces ? std::make_unique<Worker>(with_room_to_flood(options_), input) : std::move(early_program);
  provide(program, input);
  program->set_time_limits(options_.limits.seconds, options_.own_code_seconds);
  return program->run_main(subject_.library(), impatience, files);
}

void Session::in_any_arrangement(const std::function<void()>& play) {
  struct Failure {
    EndTest end;
    std::vector<Execution> executions;
    protocol::KernelCounts kernels;
    Transcript transcript;
  };
  std::optional<Failure> kept;
  do {
    try {
      return play();
    } catch (const EndTest& end) {
      Failure failure{end, std::exchange(executions, {}), std::exchange(kernels_, {}),
                      transcript ? std::exchange(*transcript, {}) : Transcript()};
      if (!kept || (kept->end.pending.empty() && !end.pending.empty())) kept = std::move(failure);
    }
    // A worker that serves calls loads the library afresh.
    loaded_ = false;
  } while (watched_runs_.rearrange());
  executions = std::move(kept->executions);
  kernels_ = std::move(kept->kernels);
  if (transcript) *transcript = std::move(kept->transcript);
  throw watched_runs_.verdict(std::move(kept->end));
}

Answer Session::run(const RunProgram& request) {
  ran_main_ = true;
  last_call_ = {};
  last_error_.clear();
  if (transcript) transcript->exchanges.push_back({.program = request.input});
  for (const auto& [name, content] : request.input.files) data_bytes_ += content.size();
  for (const protocol::ProgramArray& array : request.input.arrays) data_bytes_ += array.bytes();
  WatchedRun run = watched_runs_.run(
      request.input,
      [&](std::initializer_list<int> files, bool replaces) {
        return run_main(request.input, files, replaces);
      },
      request.input.is_watched() && subject_.facts().may_copy_unseen);
  const Execution& execution = executions.emplace_back(std::move(run.execution));
  if (transcript) transcript->exchanges.back().files = execution.files;
  std::uint64_t all_launches = 0;
  for (const auto& [name, launches] : execution.kernels) {
    kernels_[name] += launches;
    all_launches += launches;
  }
  end_if_cut_short(execution);
  const sandbox::Outcome& outcome = execution.outcome;
  // Its results say more than its own opinion of them.
  const bool has_results = !request.input.arrays.empty() && !run.end;
  const bool is_undecided = run.end && !run.end->pending.empty();
  if (!outcome.succeeded() && !request.may_fail && !has_results && !is_undecided) end_for_exit(outcome, {});
  if (run.end) throw *run.end;
  return {.status = outcome.exit_code,
          .output = outcome.output,
          .errors = outcome.errors,
          .files = execution.files,
          .launches = all_launches,
          .wants_values = transcript != nullptr,
          .arrays = execution.arrays,
          .uploads = std::move(run.uploads),
          .downloads = std::move(run.downloads)};
}

TestFinding Session::placed(TestFinding failure) const {
  return feedback::after_call(std::move(failure), callee(), last_error_);
}

}  // namespace cugrade::runs
