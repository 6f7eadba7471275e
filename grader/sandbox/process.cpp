// Every process is started by a warden, a small program of ours that forks, confines the child and then
// watches it. The grader never forks, so starting costs the same from any thread and with any heap.
//
//   grader ---- lifeline (a socket) and ledger (shared memory) ---- warden ---- the process
//
// Nothing is sent on the lifeline. When the grader's end closes, on purpose or because the grader died,
// the warden kills the process; when the warden's end closes, the ledger holds the outcome. The warden has
// a session of its own, so limits hold while the grader is suspended.

#include "sandbox/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cmath>
#include <thread>

#include "sandbox/bubblewrap.hpp"
#include "sandbox/ledger.hpp"
#include "sandbox/locations.hpp"
#include "sandbox/mechanism.hpp"
#include "sandbox/user_id.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/thread_budget.hpp"

namespace cugrade::sandbox {
namespace {

using Variables = std::map<std::string, std::string>;

constexpr std::size_t trusted_output_kb = 256 << 10;
constexpr int heartbeat_ms = 100;

std::atomic<double> deadline = INFINITY;

Variables clean_environment(const Command& command, const Path& folder, bool gpu) {
  Variables variables = command.environment;
  // OpenMP would otherwise start a thread for each core of the host, and pass the limit on a large one.
  variables.insert({{"PATH", "/usr/bin:/bin"},
                    {"HOME", folder},
                    {"TMPDIR", folder},
                    {"LC_ALL", "C"},
                    {"TZ", "UTC"},
                    {"OMP_NUM_THREADS", "4"}});
  const auto search = [&](const std::vector<std::string>& folders) {
    for (const std::string& library_folder : folders) {
      std::string& search_path = variables["LD_LIBRARY_PATH"];
      search_path += (search_path.empty() ? "" : ":") + library_folder;
    }
  };
  if (gpu) {
    variables.emplace("CUDA_CACHE_DISABLE", "1");
    for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"}) {
      if (const char* value = std::getenv(name)) variables.emplace(name, value);
    }
    search(driver_library_folders());
  }
  search(module_library_folders());
  return variables;
}

Variables our_environment(const Command& command) {
  Variables variables = command.environment;
  if (const auto& prefix = install_prefix()) variables.emplace("CUGRADE_PREFIX", *prefix);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

Plan plan_for(const Command& command, const Path& folder, Variables variables) {
  if (command.arguments.empty()) throw GraderError("cannot start a command with no program");
  const std::string& name = command.arguments.front();
  Plan plan{.folder = folder, .arguments = command.arguments};
  for (const auto& [variable, value] : variables)
    plan.environment.push_back(fmt::format("{}={}", variable, value));
  if (name.find('/') != std::string::npos) {
    plan.program = folder / name;
  } else if (const auto found = find_program(name, variables["PATH"])) {
    plan.program = *found;
  } else {
    throw GraderError("cannot start " + name + ": it is not installed, or not in PATH");
  }
  return plan;
}

// The file cannot grow, and has a little room past the limit so that passing the limit shows.
Descriptor output_file(std::size_t limit_kb) {
  const Descriptor file = memory_file();
  seal_at_size(file, (limit_kb + 8) << 10, F_SEAL_SEAL);
  // Only a file opened by its path locks its offset; without that, threads overwrite each other's lines.
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());
  return Descriptor(checked(open(path.c_str(), O_RDWR | O_CLOEXEC), "open an output file"));
}

Descriptor input_file(std::string_view text) {
  Descriptor file = memory_file(text);
  seal_at_size(file, text.size(), F_SEAL_WRITE);
  return file;
}

std::string take_text(const Descriptor& file, std::size_t limit) {
  if (!file) return {};
  const std::size_t printed = checked(lseek(file.get(), 0, SEEK_CUR), "measure output");
  std::string text = read_from_start(file.get(), std::min(printed, limit));
  checked(lseek(file.get(), 0, SEEK_SET), "rewind output");
  return text;
}

pid_t spawn(std::vector<std::string> command, const std::map<int, int>& descriptors) {
  // Copies above every target, so that no placement overwrites the source of a later one.
  std::map<int, Descriptor> copies;
  for (const auto& [theirs, ours] : descriptors) {
    copies[theirs] =
        Descriptor(checked(fcntl(ours, F_DUPFD_CLOEXEC, companion_descriptors + most_companion_descriptors),
                           "pass a descriptor"));
  }
  posix_spawn_file_actions_t placements;
  posix_spawn_file_actions_init(&placements);
  int error = 0;
  for (const auto& [theirs, copy] : copies) {
    if (error == 0) error = posix_spawn_file_actions_adddup2(&placements, copy.get(), theirs);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  std::string libraries = "LD_LIBRARY_PATH=" + environment_variable("LD_LIBRARY_PATH");
  char* const environment[] = {libraries.data(), nullptr};
  pid_t pid = 0;
  if (error == 0) {
    error = posix_spawn(&pid, command[0].c_str(), &placements, &attributes, pointers_to(command).data(),
                        environment);
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&placements);
  errno = error;
  if (error != 0) throw_system_error("start " + command[0]);
  return pid;
}

std::map<int, int> descriptors_for(const Companion& companion) {
  std::map<int, int> placed;
  for (const int stream : {0, 1, 2}) placed[companion_descriptors + stream] = companion.log;
  placed[companion_descriptors + thread_budget_descriptor] = thread_budget_file();
  for (const auto& [theirs, ours] : companion.descriptors) {
    if (theirs < 3 || theirs >= thread_budget_descriptor)
      throw GraderError("a companion's descriptor must be 3 to 6");
    placed[companion_descriptors + theirs] = ours;
  }
  return placed;
}

// A socket whose other end has closed polls as readable too.
bool holds_data(const pollfd& polled) {
  int bytes = 0;
  return (polled.revents & POLLIN) != 0 && (ioctl(polled.fd, FIONREAD, &bytes) < 0 || bytes > 0);
}

}  // namespace

struct Process::State {
  explicit State(const Path& wanted_folder) {
    folder = wanted_folder.empty() ? own_folder.emplace().path() : absolute(wanted_folder);
  }

  ~State() {
    ask_to_stop();
    reap();
  }

  void start(const Command& command, Terms terms, const Plan& plan) {
    terms.captures_output = command.streams != Streams::inherited;
    terms.merges_output = command.streams == Streams::merged;
    terms.owns_folder = own_folder.has_value();
    terms.descriptors = 0b111;
    std::map<int, int> descriptors = command.descriptors;
    for (const auto& [theirs, ours] : descriptors) {
      if (theirs < 3 || theirs >= lifeline_descriptor)
        throw GraderError("a passed descriptor must be 3 to 63");
      terms.descriptors |= std::uint64_t{1} << theirs;
    }
    if (command.companion) {
      descriptors.merge(descriptors_for(*command.companion));
      terms.alone = command.companion->alone;
    }
    Descriptor input;
    if (terms.captures_output) {
      input = input_file(command.input);
      output = output_file(terms.limits.output_kb);
      if (!terms.merges_output) errors = output_file(terms.limits.output_kb);
      descriptors.insert({{0, input.get()}, {1, output.get()}, {2, (errors ? errors : output).get()}});
    }
    int ends[2];
    checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "create a socket");
    lifeline = Descriptor(ends[0]);
    const Descriptor wardens_end(ends[1]);
    const Descriptor ledger_file = write_ledger(terms, plan);
    mapping.emplace(ledger_file.get());
    ledger = &**mapping;
    descriptors.insert({{lifeline_descriptor, wardens_end.get()}, {ledger_descriptor, ledger_file.get()}});
    const bool wrapped = terms.confined && (terms.hosts_a_tool || mechanism() == Mechanism::bubblewrap);
    warden =
        spawn(wrapped ? bubblewrap_command(plan) : std::vector<std::string>{warden_program()}, descriptors);
  }

  void ask_to_stop() const {
    if (warden == 0) return;
    ledger->stop_wanted = true;
    shutdown(lifeline.get(), SHUT_WR);
  }

  void reap() {
    if (warden != 0) TEMP_FAILURE_RETRY(waitpid(warden, &warden_status, 0));
    warden = 0;
  }

  std::optional<TemporaryFolder> own_folder;
  Path folder;
  Descriptor output;
  Descriptor errors;
  Descriptor lifeline;
  std::optional<MappedLedger> mapping;
  Ledger* ledger = nullptr;
  pid_t warden = 0;
  int warden_status = 0;
  std::optional<Outcome> outcome;
};

Process::Process(std::unique_ptr<State> state) : state_(std::move(state)) {}
Process::Process(Process&&) noexcept = default;
Process& Process::operator=(Process&&) noexcept = default;
Process::~Process() = default;

Process::Process(const Command& command, const Confinement& confinement)
    : state_(std::make_unique<State>(command.folder)) {
  if (confinement.author == Author::someone_else) require_mechanism();
  if (is_past_deadline()) throw GraderError("the time for the whole grade ran out");
  Plan plan = plan_for(command, folder(), clean_environment(command, folder(), confinement.gpu));
  plan.devices = device_paths(confinement.gpu);
  plan.readable = system_paths();
  plan.readable.push_back(plan.program);
  if (command.companion) {
    plan.companion = command.companion->program;
    plan.readable.push_back(plan.companion);
  }
  for (const Path& path : confinement.readable) {
    if (!path.empty()) plan.readable.push_back(absolute(path));
  }
  if (confinement.gpu) {
    for (const std::string& path : driver_paths()) plan.readable.push_back(path);
  }
  const bool changes_user = mechanism() == Mechanism::user_id && confinement.author == Author::someone_else;
  if (changes_user) require_open(plan.readable);
  for (const Path& path : confinement.linked) plan.readable.push_back(absolute(path));
  const Terms terms{.limits = confinement.limits,
                    .landlock_abi = confinement.hosts_a_tool ? 0 : landlock_abi(),
                    .user = changes_user ? hand_over(folder()) : 0,
                    .companion_user = changes_user ? fresh_user_id() : 0,
                    .deadline = deadline,
                    .confined = true,
                    .gpu = confinement.gpu,
                    .child_processes = confinement.child_processes || confinement.hosts_a_tool,
                    .runs_build_tools = confinement.runs_build_tools,
                    .hosts_a_tool = confinement.hosts_a_tool,
                    .fixed_addresses = confinement.fixed_addresses,
                    .serves_requests = confinement.serves_requests};
  state_->start(command, terms, plan);
}

Process Process::trusted(const Command& command, std::optional<double> seconds) {
  auto state = std::make_unique<State>(command.folder);
  const Terms terms{.limits = {.seconds = seconds.value_or(INFINITY), .output_kb = trusted_output_kb},
                    .child_processes = true};
  state->start(command, terms, plan_for(command, state->folder, our_environment(command)));
  return Process(std::move(state));
}

bool Process::wait_readable(int descriptor, double seconds) {
  const ProcessAtWork at_work;
  Ledger& ledger = *state_->ledger;
  ledger.request_seconds = seconds;
  ++ledger.request;
  pollfd polled[] = {{descriptor, POLLIN, 0}, {state_->lifeline.get(), POLLIN, 0}};
  bool answered = false;
  while (!answered && polled[1].revents == 0) {
    ledger.heartbeat = monotonic_seconds();
    checked(TEMP_FAILURE_RETRY(poll(polled, 2, heartbeat_ms)), "wait for a process");
    answered = holds_data(polled[0]);
    // A dying process closes its descriptors before it ends, and one that lives on runs out of time.
    if (polled[0].revents != 0) polled[0].fd = -1;
  }
  ++ledger.request;
  if (!answered) wait();
  return answered;
}

Printed Process::take_output() {
  if (auto& outcome = state_->outcome) {
    return {std::exchange(outcome->output, {}), std::exchange(outcome->errors, {})};
  }
  const std::size_t limit = state_->ledger->terms.limits.output_kb << 10;
  return {take_text(state_->output, limit), take_text(state_->errors, limit)};
}

Outcome Process::wait() {
  if (state_->outcome) return *state_->outcome;
  const ProcessAtWork at_work;
  state_->reap();
  const Ledger& ledger = *state_->ledger;
  Printed printed = take_output();
  if (ledger.failure[0] != '\0') throw GraderError(ledger.failure);
  if (!ledger.finished && !WIFSIGNALED(state_->warden_status)) {
    throw GraderError("the sandbox did not start: " +
                      shortened(printable(trimmed(printed.output + printed.errors)), 500));
  }
  Outcome outcome{.ending = ledger.ending,
                  .exit_code = WIFEXITED(ledger.wait_status) ? WEXITSTATUS(ledger.wait_status) : 0,
                  .signal = WIFSIGNALED(ledger.wait_status) ? WTERMSIG(ledger.wait_status) : 0,
                  .output = std::move(printed.output),
                  .errors = std::move(printed.errors),
                  .seconds = ledger.seconds,
                  .peak_memory_mb = ledger.peak_memory_mb,
                  .limits = ledger.terms.limits};
  if (ledger.terms.serves_requests) outcome.limits.seconds = ledger.request_seconds;
  if (ledger.passed_alone) {
    outcome.limits.seconds = std::min(outcome.limits.seconds, ledger.terms.alone.seconds);
    outcome.limits.memory_mb = std::min(outcome.limits.memory_mb, ledger.terms.alone.memory_mb);
  }
  return state_->outcome.emplace(std::move(outcome));
}

Outcome Process::stop() {
  state_->ask_to_stop();
  return wait();
}

void Process::dismiss() {
  const std::unique_ptr<State> state = std::move(state_);
  state->ask_to_stop();
  // Files can be removed for good only once their writer is gone, but nothing can enter a removed folder.
  if (state->warden == 0 || (state->own_folder && rmdir(state->folder.c_str()) != 0)) return;
  try {
    std::thread([warden = state->warden] { TEMP_FAILURE_RETRY(waitpid(warden, nullptr, 0)); }).detach();
    state->warden = 0;
  } catch (const std::system_error&) {
    state->reap();
  }
}

const Path& Process::folder() const { return state_->folder; }

void Process::hand_over_folder() const {
  if (state_->ledger->terms.user != 0) hand_over(folder());
}

void set_deadline(double seconds) { deadline = monotonic_seconds() + seconds; }

bool is_past_deadline() { return monotonic_seconds() > deadline; }

Outcome run(const Command& command, const Confinement& confinement) {
  return Process(command, confinement).wait();
}

Outcome run_trusted(const Command& command, std::optional<double> seconds) {
  return Process::trusted(command, seconds).wait();
}

}  // namespace cugrade::sandbox
