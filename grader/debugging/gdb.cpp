#include "debugging/gdb.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "debugging/bench.hpp"
#include "protocol/link.hpp"
#include "protocol/wire.hpp"
#include "runs/dwarf_functions.hpp"
#include "runs/lent_files.hpp"
#include "runs/transcript.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/thread_budget.hpp"
#include "toolchain/installation.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::debugging {
namespace {

constexpr const char* replay_name = "replay";
constexpr const char* program_name = "submission.so";
constexpr const char* sources_name = "sources";

struct Replay {
  struct Call {
    protocol::Invoke request;
    std::string inputs;

    static auto members(auto& self) { return std::tie(self.request, self.inputs); }
  };

  std::uint64_t seed = 0;
  /// With none, `main` runs.
  std::vector<Call> calls;
  protocol::ProgramInput input;

  static auto members(auto& self) { return std::tie(self.seed, self.calls, self.input); }
};

SourceLine line_of_main(const Bench& bench) {
  for (const runs::Function& function : runs::functions_in(bench.build().library)) {
    if (function.name != "main") continue;
    const auto lines =
        bench.context().runs.runner().site_of(runs::Whose::submission, {function.address + 1}).lines;
    if (!lines.empty()) return lines.front();
  }
  return {};
}

/// A copy that outlasts exec, above every number that the worker and the device expect.
int kept_open(int descriptor) { return checked(fcntl(descriptor, F_DUPFD, 32), "keep a file open"); }

void allow_all_signals() {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

[[noreturn]] void execute(std::vector<std::string> command) {
  allow_all_signals();
  std::fflush(nullptr);
  execv(command.front().c_str(), pointers_to(command).data());
  throw_system_error("start " + command.front());
}

// It has a session of its own, out of the way of Ctrl-C, and ends with the worker.
void start_device(int link, std::uint64_t seed) {
  const int experiment = kept_open(memory_file(protocol::encode(protocol::Experiment{.seed = seed})).get());
  const int record = kept_open(memory_file().get());
  const int budget = kept_open(thread_budget_file());
  const std::string program = toolchain::installation().device;
  if (checked(fork(), "start the device") != 0) return;
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(link, protocol::link_descriptor);
  dup2(experiment, protocol::experiment_descriptor);
  dup2(record, protocol::report_descriptor);
  dup2(budget, thread_budget_descriptor);
  execl(program.c_str(), program.c_str(), nullptr);
  _exit(127);
}

/// The worker's end of a socket on which all its requests are waiting.
int queue_requests(const Replay& replay, const Path& library) {
  const auto ends = protocol::Channel::pair();
  const auto send = [&](const protocol::Request& request, std::initializer_list<int> files) {
    if (!ends.first.send(protocol::to_wire(request), files))
      throw GraderError("the test makes too many calls for gdb");
  };
  send(protocol::Load(), {Descriptor(checked(open(library.c_str(), O_RDONLY), "open the program")).get()});
  for (const Replay::Call& call : replay.calls) {
    const Descriptor outputs = memory_file();
    seal_at_size(outputs, call.request.invocation.output_file_bytes);
    send(call.request, {memory_file(call.inputs).get(), outputs.get()});
  }
  protocol::RunMain main{replay.input.arguments};
  main.arguments.insert(main.arguments.begin(), "./program");
  if (replay.calls.empty()) send(main, {});
  // Our end stays open, unread, for the replies.
  shutdown(kept_open(ends.first.descriptor()), SHUT_WR);
  return kept_open(ends.second.descriptor());
}

void enter_a_fresh_folder(const Path& folder, const protocol::ProgramInput& input) {
  remove_scratch(folder);
  create_directories(folder);
  write_files(folder, input.files);
  runs::link_into(folder, input.lent);
  current_path(folder);
}

}  // namespace

GdbSession gdb_session_for(const Bench& bench, const runs::Transcript& transcript) {
  const runs::Exchange& last = transcript.exchanges.back();
  if (last.call && last.call->invocation.is_launch) {
    throw InputError(
        "this test launches your kernel itself, and gdb sees only host code. Follow a thread with --thread "
        "0");
  }
  Replay replay{bench.context().settings.seed, {}, last.program};
  replay.input.lent.merge(runs::data_of(bench.context().assignment));
  for (const runs::Exchange& exchange : transcript.exchanges) {
    if (!last.call || !exchange.call) continue;
    replay.calls.push_back({*exchange.call, exchange.inputs});
    replay.calls.back().request.guarded = true;
  }
  GdbSession session{
      {{replay_name, protocol::to_wire(replay)}, {program_name, read_file(bench.build().library)}},
      last.call ? last.where : line_of_main(bench)};
  for (const auto& [name, text] : bench.sources()) session.files[Path(sources_name) / name] = text;
  return session;
}

void become_gdb(const GdbSession& session, const std::vector<std::string>& arguments) {
  const std::optional<Path> gdb = find_program("gdb");
  if (!gdb)
    throw InputError("--gdb needs gdb, which is not in PATH; install it, as with `sudo apt install gdb`");
  const TemporaryFolder folder;
  write_files(folder.path(), session.files);
  // The shell outlives gdb, Ctrl-C included, to remove the folder.
  std::vector<std::string> command{"/bin/sh",
                                   "-c",
                                   R"(trap : INT; trap 'rm -rf "$0"' EXIT; trap exit HUP TERM; "$@")",
                                   folder.path(),
                                   *gdb,
                                   "--quiet",
                                   "--directory",
                                   folder.path() / sources_name};
  const SourceLine& stop = session.first_stop;
  for (const std::string& line :
       {fmt::format("set exec-wrapper {} test --replay {} --",
                    shell_quoted(canonical(Path("/proc/self/exe")).string()),
                    shell_quoted(folder.path().string())),
        std::string("set breakpoint pending on"), std::string("set print thread-events off"),
        stop.line > 0 ? fmt::format("break -source '{}' -line {}", stop.file, stop.line) : "echo",
        std::string("run")})
    command.insert(command.end(), {"-ex", line});
  command.insert(command.end(), arguments.begin(), arguments.end());
  command.push_back(toolchain::installation().worker);
  execute(command);
}

void become_the_worker(const Path& folder) {
  const auto replay = protocol::from_wire<Replay>(read_file(folder / replay_name));
  if (!replay) throw InputError("--replay is for gdb to use; run `cugrade test --gdb`");
  const Descriptor notes_file = memory_file();
  seal_at_size(notes_file, sizeof(protocol::Notes));
  const int link = kept_open(protocol::make_link_file().get());
  const std::pair<int, int> placements[] = {
      {link, protocol::link_descriptor},
      {queue_requests(*replay, folder / program_name), protocol::request_descriptor},
      {kept_open(notes_file.get()), protocol::notes_descriptor},
      {kept_open(memory_file(replay->input.input).get()), STDIN_FILENO}};
  enter_a_fresh_folder(folder / "work", replay->input);
  start_device(link, replay->seed);
  const toolchain::Installation& installation = toolchain::installation();
  const std::string libraries =
      fmt::format("{}:{}:{}", installation.runtime_folder.string(),
                  toolchain::toolkit().library_folder.string(), environment_variable("LD_LIBRARY_PATH"));
  setenv("LD_LIBRARY_PATH", libraries.substr(0, libraries.find_last_not_of(':') + 1).c_str(), 1);
  for (const auto& [ours, theirs] : placements) checked(dup2(ours, theirs), "pass a file");
  execute({installation.worker});
}

}  // namespace cugrade::debugging
