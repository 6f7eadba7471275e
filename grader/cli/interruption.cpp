// One thread waits for the signal, and then replaces this program with a fresh copy that only cleans up. That
// ends every other thread at once, so none can take its dying processes for a student's failure and store a
// score. It also closes the lifelines, on which each warden ends its process. The wardens stay our children,
// so the copy can wait for them before it removes the files.

#include "cli/interruption.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "support/environment.hpp"
#include "support/scratch_paths.hpp"

namespace cugrade::cli {
namespace {

using namespace std::chrono_literals;

/// In place of the program's name, so that no command line can ask for it.
constexpr std::string_view cleaner_name = "cugrade (cleaning up)";
/// A driver may be slow to let a process go, and a shell may have left us a child that is not ours.
constexpr auto patience_with_children = 5s;

std::atomic<void (*)()> undo_first = nullptr;

void wait_for_children() {
  const auto give_up = std::chrono::steady_clock::now() + patience_with_children;
  for (pid_t ended = 0; ended >= 0 && std::chrono::steady_clock::now() < give_up;) {
    ended = waitpid(-1, nullptr, WNOHANG);
    if (ended == 0) std::this_thread::sleep_for(5ms);
  }
}

/// The caller sees that the signal ended us, so that a shell's loop stops too.
[[noreturn]] void remove_and_die(const std::vector<Path>& paths, int signal) {
  for (const Path& path : paths) remove_scratch(path);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  raise(signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  _exit(128 + signal);
}

[[noreturn]] void await_signal(sigset_t signals) {
  int signal = 0;
  sigwait(&signals, &signal);
  if (const auto undo = undo_first.load()) undo();
  const std::vector<Path> paths = freeze_scratch_paths();
  std::vector<std::string> arguments = {std::string(cleaner_name), std::to_string(signal)};
  arguments.insert(arguments.end(), paths.begin(), paths.end());
  execv("/proc/self/exe", pointers_to(arguments).data());
  // Removing files from under running threads could fail a student's test, so they are left.
  remove_and_die({}, signal);
}

}  // namespace

void call_when_interrupted(void (*undo)()) { undo_first = undo; }

void clean_up_when_interrupted(int argc, char** argv) {
  if (argc >= 2 && argv[0] == cleaner_name) {
    wait_for_children();
    remove_and_die({argv + 2, argv + argc}, std::stoi(argv[1]));
  }
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What nohup or a shell has made us ignore stays ignored.
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(await_signal, signals).detach();
}

}  // namespace cugrade::cli
