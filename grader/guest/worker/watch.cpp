#include "guest/worker/watch.hpp"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "guest/worker/notes.hpp"
#include "support/errors.hpp"

namespace cugrade::guest {
namespace {

constexpr long tick_nanoseconds = 20'000'000;

// Signal handlers can reach nothing else.
struct {
  LoadedObject library;
  double seconds_left = 0;
  struct sigaction earlier_actions[NSIG] = {};
} watched;

std::uintptr_t interrupted_address(void* context) {
  const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  return registers.gregs[REG_RIP];
#else
  return registers.pc;
#endif
}

void note_stack(std::uintptr_t interrupted) {
  protocol::Notes& notes = shared_notes();
  // One past the instruction, like a return address. It stays if the stack is too broken to walk.
  notes.stack[0] = interrupted + 1 - watched.library.base;
  notes.depth = watched.library.holds(interrupted) ? 1 : 0;
  notes.depth = std::max<std::size_t>(notes.depth, walk_stack(watched.library, notes.stack));
}

void on_crash(int signal, siginfo_t* information, void* context) {
  sigaction(signal, &watched.earlier_actions[signal], nullptr);
  if (signal == SIGSEGV && information->si_code > 0)
    shared_notes().fault_address = reinterpret_cast<std::uintptr_t>(information->si_addr);
  note_stack(interrupted_address(context));
  // A fault happens again on return; a signal that was sent does not.
  if (information->si_code <= 0) raise(signal);
}

void on_tick(int /*signal*/, siginfo_t* /*information*/, void* context) {
  const std::uintptr_t address = interrupted_address(context);
  if (!watched.library.holds(address)) return;
  note_stack(address);
  watched.seconds_left -= tick_nanoseconds * 1e-9;
  if (watched.seconds_left > 0) return;
  shared_notes().out_of_time = 1;
  _exit(1);
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaddset(&action.sa_mask, SIGPROF);
  checked(sigaction(signal, &action, &watched.earlier_actions[signal]), "handle a signal");
}

timer_t start_ticking() {
  handle(SIGPROF, on_tick);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event._sigev_un._tid = syscall(SYS_gettid);  // glibc before 2.30 has no wrapper.
  timer_t timer{};
  checked(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer), "create a timer");
  const itimerspec period{{0, tick_nanoseconds}, {0, tick_nanoseconds}};
  checked(timer_settime(timer, 0, &period, nullptr), "start a timer");
  return timer;
}

}  // namespace

void note_crashes() {
  // The first use of each does work that a signal handler must not.
  shared_notes();
  walk_stack({}, shared_notes().stack);

  static char handler_stack[1 << 17];
  const stack_t stack{.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
  checked(sigaltstack(&stack, nullptr), "set a stack for signals");
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) handle(signal, on_crash);
}

void watch(const Library& library, double own_code_seconds) {
  watched.library = library.object();
  watched.seconds_left = own_code_seconds;
  shared_notes().depth = 0;
  if (own_code_seconds > 0) {
    [[maybe_unused]] static const timer_t timer = start_ticking();
  }
}

}  // namespace cugrade::guest
