#include "sandbox/warden/watch.hpp"

#include <poll.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>

#include "sandbox/warden/fair_clock.hpp"
#include "sandbox/warden/stack_overflow.hpp"
#include "sandbox/warden/usage.hpp"
#include "support/errors.hpp"

namespace cugrade::sandbox {
namespace {

constexpr double tick_seconds = 0.02;
// A class keeps hundreds of processes waiting for their first request.
constexpr double idle_tick_seconds = 0.1;
constexpr int ticks_per_file_check = 5;
constexpr double heartbeat_patience_seconds = 0.3;
// A process that watches the same limit can tell where it was.
constexpr double seconds_to_end_itself = 0.1;

Offspring offspring_under(const Terms& terms) {
  if (!terms.child_processes) return Offspring::none;
  return terms.runs_build_tools || terms.hosts_a_tool ? Offspring::any : Offspring::compiler_steps;
}

class Watch {
 public:
  Watch(pid_t child, pid_t companion, const Plan& plan, std::optional<std::size_t> folder_bytes_before,
        Ledger& ledger)
      : child_(child),
        companion_(companion),
        plan_(plan),
        ledger_(ledger),
        terms_(ledger.terms),
        limits_(terms_.limits),
        folder_bytes_before_(folder_bytes_before),
        sampler_(child, companion, offspring_under(terms_)),
        whole_run_(terms_.serves_requests ? INFINITY : limits_.seconds, {}) {}

  void run() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    const Descriptor events(checked(signalfd(-1, &signals, SFD_NONBLOCK), "watch for signals"));
    pollfd polled[] = {{events.get(), POLLIN, 0}, {lifeline_descriptor, POLLIN, 0}};
    while (!all_have_ended()) {
      const double until_tick =
          last_tick_ + (is_idle_ ? idle_tick_seconds : tick_seconds) - monotonic_seconds();
      if (until_tick <= 0) tick();
      poll(polled, 2, std::max(0, static_cast<int>(std::ceil(until_tick * 1000))));
      signalfd_siginfo signal{};
      while (read(events.get(), &signal, sizeof signal) > 0) {
      }
      if (polled[1].revents != 0) {
        end(Ending::stopped);
        polled[1].fd = -1;
      }
    }
    finish();
  }

 private:
  void note(Ending ending) {
    if (!ending_) ending_ = ending;
  }

  void end(Ending ending) {
    note(ending);
    if (!ledger_.finished) kill(-child_, SIGKILL);
    if (companion_ != 0) kill(companion_, SIGKILL);
  }

  void end_alone(Ending ending) {
    if (!ending_) ledger_.passed_alone = true;
    end(ending);
  }

  bool all_have_ended() {
    if (!child_has_ended_ && take_events()) {
      child_has_ended_ = true;
      if (companion_ != 0) sigqueue(companion_, SIGTERM, {.sival_int = child_succeeded_ ? 1 : 0});
    }
    if (child_has_ended_) reap_companion();
    return child_has_ended_ && companion_ == 0;
  }

  void reap_companion() {
    int status = 0;
    rusage used{};
    if (companion_ == 0 || wait4(companion_, &status, WNOHANG, &used) <= 0) return;
    companion_ = 0;
    check_memory(static_cast<std::size_t>(used.ru_maxrss) << 10);
    companion_was_killed_ = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    if (companion_was_killed_) end(Ending::starved);
    if (!child_has_ended_) end(Ending::deserted);
  }

  /// True once the child has ended. It is left unreaped, so that its group's number cannot be reused.
  bool take_events() {
    for (int taken = 0; taken < 64; ++taken) {
      siginfo_t next{};
      checked(waitid(P_ALL, 0, &next, WEXITED | WNOHANG | WNOWAIT | __WALL), "wait for the program");
      if (next.si_pid == 0) return false;
      child_succeeded_ = next.si_pid == child_ && next.si_code == CLD_EXITED && next.si_status == 0;
      if (next.si_pid == child_ && next.si_code != CLD_TRAPPED && next.si_code != CLD_STOPPED) return true;
      if (next.si_pid == companion_) {
        reap_companion();
        continue;
      }
      int status = 0;
      if (waitpid(next.si_pid, &status, WNOHANG | __WALL) > 0 && WIFSTOPPED(status))
        resume(next.si_pid, status);
    }
    // A flood of events must not keep the limits from being checked; come straight back for the rest.
    raise(SIGCHLD);
    return false;
  }

  void resume(pid_t thread, int status) {
    const int event = status >> 16;
    const int signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_CLONE && ++threads_ > limits_.processes) end(Ending::process_limit);
    if (event == PTRACE_EVENT_EXIT) --threads_;
    if (event == PTRACE_EVENT_EXIT && thread == child_) check_files();
    if (event == 0 && signal == SIGXFSZ) end(Ending::disk_limit);
    if (event == 0 && signal == SIGSEGV &&
        overflowed_stack(thread, thread == child_, limits_.stack_mb << 20)) {
      note(Ending::stack_limit);
    }
    const bool suspended = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    ptrace(suspended ? PTRACE_LISTEN : PTRACE_CONT, thread, nullptr, event == 0 ? signal : 0);
  }

  void tick() {
    const double step = monotonic_seconds() - last_tick_;
    last_tick_ += step;
    check_output();
    if (last_tick_ > terms_.deadline) end(Ending::starved);
    if (!terms_.confined && std::isinf(limits_.seconds) && ledger_.request % 2 == 0) return;
    const Usage usage = sampler_.sample();
    is_idle_ = terms_.serves_requests && ledger_.request % 2 == 0 && !usage.runnable;
    check_time(step, usage);
    if (!terms_.confined) return;
    check_memory(usage.resident_bytes);
    if (usage.unshared_bytes > terms_.alone.memory_mb << 20) end_alone(Ending::memory_limit);
    if (usage.tasks > limits_.processes) end(Ending::process_limit);
    if (++ticks_ % ticks_per_file_check == 0) check_files();
  }

  void check_time(double step, const Usage& usage) {
    whole_run_.advance(step, usage, true);
    if (const auto verdict = whole_run_.verdict()) end(*verdict);

    const std::uint64_t request = ledger_.request;
    if (request != request_) {
      request_ = request;
      request_clock_.reset();
      if (request % 2 == 1) request_clock_.emplace(ledger_.request_seconds, usage);
    } else if (request_clock_) {
      request_clock_->advance(step, usage, last_tick_ - ledger_.heartbeat < heartbeat_patience_seconds);
      if (const auto verdict = request_clock_->verdict()) end(*verdict);
      if (request_clock_->seconds_alone() > terms_.alone.seconds + seconds_to_end_itself)
        end_alone(Ending::time_limit);
    }
  }

  void check_memory(std::size_t bytes) {
    ledger_.peak_memory_mb = std::max(ledger_.peak_memory_mb, bytes >> 20);
    if (terms_.confined && bytes > limits_.memory_mb << 20) end(Ending::memory_limit);
  }

  void check_output() {
    if (!terms_.captures_output) return;
    const std::size_t errors = terms_.merges_output ? 0 : lseek(STDERR_FILENO, 0, SEEK_CUR);
    const std::size_t output = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    if (output + errors > limits_.output_kb << 10) end(Ending::output_limit);
  }

  void check_files() {
    const OpenFiles open = open_files_of(child_);
    if (open.count > limits_.files) end(Ending::file_limit);
    if (open.memory_bytes > limits_.memory_mb << 20) end(Ending::memory_limit);
    check_disk(open.unlinked_bytes);
  }

  void check_disk(std::size_t unlinked_bytes) {
    if (!folder_bytes_before_) return;
    const std::size_t allowed = *folder_bytes_before_ + (limits_.disk_mb << 20);
    const auto bytes = folder_bytes(plan_.folder, allowed / least_entry_bytes, terms_.user);
    if (!bytes || *bytes + unlinked_bytes > allowed) end(Ending::disk_limit);
  }

  void finish() {
    const double step = monotonic_seconds() - last_tick_;
    kill(-child_, SIGKILL);
    int status = 0;
    rusage used{};
    checked(wait4(child_, &status, __WALL, &used), "wait for the program");
    // Orphans become ours, so this waits for every member of the group.
    while (waitpid(-child_, nullptr, __WALL) > 0) {
    }
    ledger_.finished = true;
    check_output();
    check_memory(static_cast<std::size_t>(used.ru_maxrss) << 10);
    check_disk(0);
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGXFSZ) note(Ending::disk_limit);
    if (signal == SIGKILL || signal == SIGXCPU) note(Ending::starved);
    // The process may have ended by itself just before the grader stopped it.
    if (ending_ == Ending::stopped && signal != SIGKILL && !companion_was_killed_) ending_.reset();
    ledger_.ending = ending_.value_or(signal != 0 ? Ending::signalled : Ending::exited);
    ledger_.wait_status = status;
    ledger_.seconds = whole_run_.seconds() + std::min(step, tick_seconds);
  }

  pid_t child_;
  /// 0 once it has gone.
  pid_t companion_;
  bool child_has_ended_ = false;
  bool child_succeeded_ = false;
  bool companion_was_killed_ = false;
  const Plan& plan_;
  Ledger& ledger_;
  const Terms& terms_;
  const Limits& limits_;
  std::optional<std::size_t> folder_bytes_before_;
  UsageSampler sampler_;
  FairClock whole_run_;
  std::optional<FairClock> request_clock_;
  std::uint64_t request_ = 0;
  double last_tick_ = monotonic_seconds();
  bool is_idle_ = false;
  std::size_t ticks_ = 0;
  std::size_t threads_ = 1;
  std::optional<Ending> ending_;
};

}  // namespace

void trace(pid_t child) {
  ptrace(PTRACE_SEIZE, child, nullptr,
         PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXIT | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL);
}

void watch(pid_t child, pid_t companion, const Plan& plan, std::optional<std::size_t> folder_bytes_before,
           Ledger& ledger) {
  Watch(child, companion, plan, folder_bytes_before, ledger).run();
}

}  // namespace cugrade::sandbox
