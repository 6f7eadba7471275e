#include "runs/worker.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>

#include "emulator/memory.hpp"
#include "feedback/run_notes.hpp"
#include "protocol/link.hpp"
#include "protocol/wire.hpp"
#include "runs/host_overruns.hpp"
#include "runs/lent_files.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/installation.hpp"
#include "toolchain/line_table.hpp"
#include "toolchain/student_names.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::runs {
namespace {

// Contexts are created one at a time on a machine, so a whole room may be queueing.
constexpr double card_start_seconds = 120;

Descriptor notes_file() {
  Descriptor file = memory_file();
  seal_at_size(file, sizeof(protocol::Notes), F_SEAL_SEAL);
  return file;
}

// The loader would pass over a missing library in silence, and the student would be blamed for the result.
void require_installed(const Path& library) {
  if (!std::filesystem::exists(library))
    throw GraderError(library.string() + " is missing; build cugrade again");
}

std::map<std::string, std::string> environment_for(const Options& options) {
  const toolchain::Installation& installation = toolchain::installation();
  const Path first = options.card ? installation.worker.parent_path() : installation.runtime_folder;
  // The loader would split the path, and find the toolkit's runtime in place of ours.
  if (first.string().find_first_of(":;") != std::string::npos)
    throw GraderError("cugrade cannot run from a folder with : or ; in its path; move " + first.string());
  std::map<std::string, std::string> environment = options.environment;
  environment["LD_LIBRARY_PATH"] = first.string() + ":" + toolchain::toolkit().library_folder.string();
  if (!options.card) {
    require_installed(first / fmt::format("libcudart.so.{}", toolchain::toolkit().major));
    require_installed(installation.device);
    // glibc fills each allocation with the complement of this byte.
    if (options.experiment.marks_host_memory)
      environment["MALLOC_PERTURB_"] = std::to_string(protocol::untouched_host_byte ^ 0xff);
    return environment;
  }
  environment["CUDA_VISIBLE_DEVICES"] = options.card->uuid;
  if (options.single_queue) environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "1";
  if (options.time_kernels) {
    environment["LD_PRELOAD"] = "libcugrade-launch-timer.so";
    require_installed(first / environment["LD_PRELOAD"]);
    // Otherwise a kernel's first launch would include loading it.
    environment["CUDA_MODULE_LOADING"] = "EAGER";
  }
  return environment;
}

sandbox::Confinement confinement_for(const Options& options) {
  const toolchain::Installation& installation = toolchain::installation();
  sandbox::Confinement confinement{.limits = options.limits,
                                   .readable = toolchain::toolkit().folders,
                                   .author = options.author,
                                   .gpu = options.card.has_value(),
                                   .hosts_a_tool = !options.tool.empty(),
                                   .fixed_addresses = !options.card,
                                   .serves_requests = true};
  confinement.readable.push_back(options.card ? installation.worker.parent_path()
                                              : installation.runtime_folder);
  confinement.readable.insert(confinement.readable.end(), options.readable.begin(), options.readable.end());
  return confinement;
}

ProgramInput with_lent_files(ProgramInput input, LentFiles of_every_run) {
  input.lent.merge(of_every_run);
  return input;
}

/// Regular files only, and no more than the limit even if they are sparse.
FileSet files_written(const Path& folder, const ProgramInput& input, std::size_t bytes_left) {
  const FileSet& given = input.files;
  namespace fs = std::filesystem;
  FileSet files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (!fs::is_regular_file(entry->symlink_status(error))) continue;
    const Descriptor file(open(entry->path().c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    if (!file) continue;
    const std::string name = entry->path().lexically_relative(folder).string();
    // Another user id gets a lent file itself, and no link.
    if (const auto lent = input.lent.find(name); lent != input.lent.end() && !lent->second.empty()) continue;
    std::string content = read_from_start(file.get(), bytes_left);
    if (const auto before = given.find(name); before != given.end() && before->second == content) continue;
    bytes_left -= content.size();
    files[name] = std::move(content);
  }
  return files;
}

void place_in_source(Execution& execution, const protocol::HostStack& last_stack, const Path& library) {
  std::optional<toolchain::LineTable> table;
  const auto line_of = [&](const protocol::HostStack& stack) {
    if (stack.empty() || library.empty()) return SourceLine();
    if (!table) table.emplace(library);
    const std::vector<SourceLine> frames = table->student_frames(stack);
    return frames.empty() ? SourceLine() : frames.front();
  };
  if (!execution.outcome.succeeded()) execution.last_line = line_of(last_stack);
  measure_host_variables(execution.report, library);
  std::optional<toolchain::StudentNames> names;
  const auto place = [&](protocol::Fact& fact) {
    if (fact.where.line == 0) fact.where = line_of(fact.stack);
    fact.allocated_at = line_of(fact.allocation_stack);
    if (fact.earlier_at.line == 0) fact.earlier_at = line_of(fact.earlier_stack);
    if (!library.empty()) (names ? *names : names.emplace(library)).declare(fact);
  };
  std::ranges::for_each(execution.report.facts, place);
  std::ranges::for_each(execution.report.suspicions, place);
  if (execution.report.stray_write) place(*execution.report.stray_write);
}

bool is_device_buffer(const protocol::Invocation& invocation, std::size_t counted_from_1) {
  return counted_from_1 - 1 < invocation.arguments.size() &&
         invocation.arguments[counted_from_1 - 1].passing == protocol::Passing::device_buffer;
}

std::string safe_words(const std::string& untrusted) { return printable(shortened(untrusted, 300)); }

/// What the loader misses for `library`, if anything. It only lists, so none of the library's code runs.
std::string missing_dependency(const Path& library, const Options& options) {
  const Descriptor copy = memory_file(read_file(library));
  sandbox::Command command{.arguments = {toolchain::installation().worker.string()},
                           .environment = environment_for(options),
                           .streams = sandbox::Streams::merged,
                           .descriptors = {{3, copy.get()}}};
  command.environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  command.environment["LD_PRELOAD"] = "/proc/self/fd/3";
  sandbox::Confinement confinement = confinement_for(options);
  confinement.serves_requests = false;
  const std::string listing = sandbox::run(command, confinement).output;
  for (const std::string_view line : lines_of(listing)) {
    if (line.find(" not found") != std::string_view::npos) return safe_words(std::string(trimmed(line)));
  }
  return "";
}

bool fits_the_emulator(const protocol::Invocation& invocation, const protocol::Experiment& experiment) {
  std::uint64_t bytes = 0;
  for (const protocol::Argument& argument : invocation.arguments) {
    if (argument.passing == protocol::Passing::device_buffer)
      bytes += argument.count * argument.size_in_memory() + 2 * protocol::guard_zone_bytes;
  }
  return bytes <= experiment.device_memory_mb << 20;
}

/// Why no answer could have met `request`. The submission's code runs as soon as it is loaded, so this rests
/// on nothing that its worker says. A card is examined after the failure, in a fresh worker.
std::string obstacle_to(const protocol::Request& request, const Path& library, const Options& options) {
  if (std::holds_alternative<protocol::Load>(request)) {
    const std::string missing = missing_dependency(library, options);
    return missing.empty() ? "" : feedback::notes::not_loaded(missing);
  }
  const auto* const invoke = std::get_if<protocol::Invoke>(&request);
  if (invoke == nullptr || options.card || fits_the_emulator(invoke->invocation, options.experiment))
    return "";
  return feedback::notes::data_do_not_fit(options.experiment.device_memory_mb);
}

/// The words choose only how the test fails.
void blame_for_problem(std::string_view problem, sandbox::Outcome& outcome, std::size_t device_mb) {
  using sandbox::Ending;
  if (outcome.ending != Ending::exited && outcome.ending != Ending::stopped) return;
  outcome.ending = Ending::stopped;
  if (problem.ends_with("Too many open files")) outcome.ending = Ending::file_limit;
  // The C library's words, and the loader's for static arrays.
  for (const char* words :
       {"Cannot allocate memory", "cannot map zero-fill pages", "failed to map segment"}) {
    if (problem.find(words) != std::string_view::npos) outcome.ending = Ending::memory_limit;
  }
  // CUDA's.
  if (problem == "out of memory") {
    outcome.ending = Ending::memory_limit;
    outcome.limits.memory_mb = device_mb;
  }
}

}  // namespace

Worker::Worker(Options options, ProgramInput input)
    : options_(std::move(options)),
      input_(with_lent_files(std::move(input), options_.lent)),
      report_(memory_file()),
      device_log_(memory_file()),
      notes_(notes_file()),
      mapped_notes_(sizeof(protocol::Notes), PROT_READ, MAP_SHARED, notes_.get()),
      process_(start()) {
  if (options_.card && options_.check_card) send(protocol::CheckCard{});
  write_files(process_.folder(), input_.files);
  link_into(process_.folder(), input_.lent);
  process_.hand_over_folder();
}

sandbox::Process Worker::start() {
  auto [ours, theirs] = protocol::Channel::pair();
  channel_ = std::move(ours);
  sandbox::Command command{.arguments = {toolchain::installation().worker.string()},
                           .environment = environment_for(options_),
                           .folder = options_.folder,
                           .input = input_.input,
                           .streams = options_.streams,
                           .descriptors = {{protocol::request_descriptor, theirs.descriptor()},
                                           {protocol::notes_descriptor, notes_.get()}}};
  command.arguments.insert(command.arguments.begin(), options_.tool.begin(), options_.tool.end());
  if (!options_.tool.empty()) command.descriptors[protocol::report_descriptor] = report_.get();
  sandbox::Confinement confinement = confinement_for(options_);
  confinement.linked = places_of(input_.lent);
  if (options_.card) return {command, confinement};

  const Descriptor experiment = memory_file(protocol::encode(options_.experiment));
  const Descriptor link = protocol::make_link_file();
  command.descriptors[protocol::link_descriptor] = link.get();
  command.companion = {.program = toolchain::installation().device,
                       .log = device_log_.get(),
                       .descriptors = {{protocol::link_descriptor, link.get()},
                                       {protocol::experiment_descriptor, experiment.get()},
                                       {protocol::report_descriptor, report_.get()}},
                       .alone = options_.alone};
  return {command, confinement};
}

void Worker::send(const protocol::Request& request, std::initializer_list<int> files) {
  channel_.send(protocol::to_wire(request), files);
}

std::optional<std::string> Worker::await(double seconds, const Impatience& impatience) {
  idle_ = false;
  if (!has_greeted_)
    has_greeted_ = process_.wait_readable(channel_.descriptor(), seconds) && channel_.receive(0);
  if (!has_greeted_) return std::nullopt;
  if (impatience.gives_up && !channel_.ready_within(impatience.after_seconds) && impatience.gives_up() &&
      !channel_.ready_within(0)) {
    ending_ = sandbox::Ending::time_limit;
    return std::nullopt;
  }
  if (!process_.wait_readable(channel_.descriptor(), seconds)) return std::nullopt;
  std::optional<protocol::Packet> packet = channel_.receive(protocol::longest_reply);
  if (!packet) return std::nullopt;
  return std::move(packet->bytes);
}

protocol::CardState Worker::await_card_state() {
  const std::optional<std::string> bytes = await(card_start_seconds);
  std::optional<protocol::CardState> state = protocol::from_wire<protocol::CardState>(bytes.value_or(""));
  idle_ = state.has_value();
  if (!state) state = {.problem = feedback::clauses::process_ended(process_.stop())};
  if (!state->problem.empty()) {
    state->problem = feedback::notes::card_is_broken(safe_words(state->problem));
  }
  return *state;
}

const protocol::CardState& Worker::card_at_start() {
  if (!card_at_start_) card_at_start_ = await_card_state();
  return *card_at_start_;
}

protocol::CardState Worker::card_now() {
  if (!card_at_start().problem.empty()) return card_at_start();
  send(protocol::CheckCard{});
  return await_card_state();
}

void Worker::open_card() { send(protocol::OpenCard{}); }

bool Worker::load(const Path& library) {
  if (options_.card && options_.check_card) obstacle_ = card_at_start().problem;
  if (!obstacle_.empty()) return false;
  library_ = library;
  ++loads_;
  const Descriptor copy = memory_file(read_file(library));
  return ask(protocol::Load{options_.own_code_seconds}, {copy.get()}).has_value();
}

std::optional<protocol::Reply> Worker::ask(const protocol::Request& request, std::initializer_list<int> files,
                                           const Impatience& impatience) {
  protocol::Request told = request;
  auto* const invoke = std::get_if<protocol::Invoke>(&told);
  const bool leaves_overruns_to_checkers =
      invoke != nullptr && !options_.card && !std::exchange(invoke->guarded, true);
  send(told, files);
  const std::optional<std::string> bytes = await(options_.limits.seconds, impatience);
  std::optional<protocol::Reply> reply = protocol::from_wire<protocol::Reply>(bytes.value_or(""));
  if (!reply || !std::isfinite(reply->seconds) || reply->seconds < 0) {
    if (bytes) ending_ = sandbox::Ending::stopped;
    return std::nullopt;
  }
  if (leaves_overruns_to_checkers && is_device_buffer(invoke->invocation, reply->overrun_argument))
    reply->overrun_argument = 0;
  if (invoke != nullptr || std::holds_alternative<protocol::Load>(request))
    reply->kernels = take_noted_kernels();
  for (std::string* words : {&reply->fault, &reply->error}) *words = safe_words(*words);
  idle_ = true;
  if (reply->problem.empty()) return reply;
  problem_ = reply->problem;
  obstacle_ = obstacle_to(request, library_, options_);
  return std::nullopt;
}

Execution Worker::run_main(const Path& library, const Impatience& impatience,
                           std::initializer_list<int> files) {
  protocol::RunMain request{input_.arguments};
  request.arguments.insert(request.arguments.begin(), "./program");
  const std::optional<protocol::Reply> reply = load(library) ? ask(request, files, impatience) : std::nullopt;
  // The worker's one reply to this is an error.
  if (reply && reply->error.empty()) ending_ = sandbox::Ending::stopped;
  Execution execution = finish();
  execution.lacks_main = reply && !reply->error.empty();
  if (options_.folder.empty()) {
    execution.files = files_written(process_.folder(), input_, options_.limits.disk_mb << 20);
  }
  return execution;
}

std::optional<sandbox::Printed> Worker::take_output() {
  sandbox::Printed printed = process_.take_output();
  if (printed.output.size() + printed.errors.size() < options_.limits.output_kb << 10) return printed;
  ending_ = sandbox::Ending::output_limit;
  return std::nullopt;
}

void Worker::set_time_limits(double seconds, double own_code_seconds) {
  options_.limits.seconds = seconds;
  options_.own_code_seconds = own_code_seconds;
}

Execution Worker::finish() {
  if (!idle_) take_noted_kernels();
  if (idle_ && (!options_.card || !options_.tool.empty())) {
    shutdown(channel_.descriptor(), SHUT_WR);
    // Nothing was asked, so a packet means that an earlier one was not the worker's.
    if (await(options_.limits.seconds)) ending_ = sandbox::Ending::stopped;
  }
  Execution execution{.outcome = process_.stop(), .kernels = noted_kernels_, .obstacle = obstacle_};
  if (!options_.card) {
    execution.report = protocol::decode_report(read_from_start(report_.get(), protocol::longest_report));
    execution.lacks_record = !execution.report.is_whole;
    execution.kernels = execution.report.kernels;
  }
  if (!options_.tool.empty()) execution.tool_log = read_from_start(report_.get(), protocol::longest_report);
  if (!problem_.empty()) {
    blame_for_problem(
        problem_, execution.outcome,
        card_at_start_ ? card_at_start_->free_bytes >> 20 : options_.experiment.device_memory_mb);
  }
  read_notes(execution);
  blame_the_grader_if_due(execution);
  return execution;
}

const protocol::Notes& Worker::notes() const {
  return *reinterpret_cast<const protocol::Notes*>(mapped_notes_.data());
}

// The worker may still be writing, so each value is read once.
protocol::KernelCounts Worker::take_noted_kernels() {
  protocol::KernelCounts kernels;
  const std::uint64_t count = static_cast<const volatile std::uint64_t&>(notes().kernel_count);
  for (std::size_t i = 0; i < std::min<std::size_t>(count, std::size(notes().kernels)); ++i) {
    const protocol::Notes::Kernel kernel = notes().kernels[i];
    kernels[std::string(kernel.name, strnlen(kernel.name, sizeof kernel.name))] += kernel.launches;
  }
  for (const auto& [name, launches] : kernels) noted_kernels_[name] += launches;
  return kernels;
}

// Both signs are out of the submission's reach.
void Worker::blame_the_grader_if_due(Execution& execution) {
  using sandbox::Ending;
  const sandbox::Outcome& outcome = execution.outcome;
  if (!execution.obstacle.empty()) return;
  if (execution.lacks_record && (outcome.ending == Ending::exited || outcome.ending == Ending::deserted)) {
    const std::string log = safe_words(std::string(trimmed(read_from_start(device_log_.get(), 1000))));
    execution.obstacle = feedback::notes::device_failed(log);
  }
  if (!has_greeted_) has_greeted_ = channel_.ready_within(0) && channel_.receive(0);
  const bool ended_itself = outcome.ending == Ending::exited || outcome.ending == Ending::signalled;
  if (!has_greeted_ && ended_itself && options_.tool.empty()) {
    execution.obstacle = feedback::notes::worker_failed(
        outcome, safe_words(std::string(trimmed(outcome.errors + outcome.output))));
  }
}

void Worker::read_notes(Execution& execution) const {
  const protocol::Notes& noted = notes();
  if (noted.lost_channel != 0) execution.outcome.ending = sandbox::Ending::stopped;
  if (ending_) execution.outcome.ending = *ending_;
  if (noted.out_of_time != 0) {
    execution.outcome.ending = sandbox::Ending::time_limit;
    execution.outcome.limits.seconds = options_.own_code_seconds;
  }
  execution.kernel_seconds = std::isfinite(noted.kernel_seconds) ? std::max(0.0, noted.kernel_seconds) : 0;
  const std::size_t depth = std::min<std::size_t>(noted.depth, protocol::Notes::deepest_stack);
  const protocol::HostStack stack(noted.stack, noted.stack + depth);
  if (!options_.card && execution.outcome.signal == SIGSEGV &&
      execution.report.stop == protocol::Stop::none &&
      emulator::Memory::is_device_address(noted.fault_address)) {
    execution.report.facts.push_back(
        {.kind = FindingKind::host_pointer, .what = fact::DevicePointerOnHost{}, .stack = stack});
  }
  place_in_source(execution, stack, library_);
}

Execution run_program(const Path& library, const ProgramInput& input, const Options& options) {
  return Worker(options, input).run_main(library);
}

}  // namespace cugrade::runs
