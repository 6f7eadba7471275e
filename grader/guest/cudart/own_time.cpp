#include "guest/cudart/own_time.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <mutex>

#include "guest/cudart/interposing.hpp"

namespace cugrade::guest {
namespace {

using std::chrono::nanoseconds;

nanoseconds real_time_of(clockid_t clock) {
  const InsideRuntime inside;
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
}

long sleeps_of_this_thread() {
  const InsideRuntime inside;
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

/// The program's code from one call to the next.
struct Stretch {
  pthread_t thread{};
  long sleeps = 0;
  nanoseconds thread_start{}, start{};

  static Stretch starting_now() {
    return {pthread_self(), sleeps_of_this_thread(), real_time_of(CLOCK_THREAD_CPUTIME_ID),
            real_time_of(CLOCK_MONOTONIC)};
  }

  /// Without any time for which another process had the core, as that would swamp a kernel's.
  nanoseconds length() const {
    const nanoseconds real = real_time_of(CLOCK_MONOTONIC) - start;
    if (real < std::chrono::microseconds(5) || thread != pthread_self()) return real;
    const nanoseconds computing = real_time_of(CLOCK_THREAD_CPUTIME_ID) - thread_start;
    return sleeps_of_this_thread() == sleeps ? std::min(real, computing) : real;
  }
};

struct OwnTime {
  std::mutex mutex;
  std::atomic<bool> has_started = false;
  nanoseconds start{}, calendar_start{}, elapsed{};
  int time_outs = 0;
  Stretch stretch;
  // The processor's clock takes a system call, so it is followed only once the program has read it.
  bool follows_the_processor = false;
  nanoseconds processor_stopped_at{}, processor_lost{};
};

constinit OwnTime own;

}  // namespace

void start_own_time() {
  if (!reads_estimates || own.has_started) return;
  const std::lock_guard lock(own.mutex);
  if (own.has_started.exchange(true)) return;
  own.stretch = Stretch::starting_now();
  own.start = own.stretch.start;
  own.calendar_start = real_time_of(CLOCK_REALTIME);
}

bool has_own_time() { return own.has_started.load(std::memory_order_relaxed); }

nanoseconds own_time() {
  if (!has_own_time()) return {};
  const std::lock_guard lock(own.mutex);
  return own.elapsed;
}

nanoseconds own_reading_of(clockid_t clock) {
  const std::lock_guard lock(own.mutex);
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI)
    return own.calendar_start + own.elapsed;
  if (clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID) return own.start + own.elapsed;
  if (!std::exchange(own.follows_the_processor, true))
    own.processor_stopped_at = real_time_of(CLOCK_PROCESS_CPUTIME_ID);
  return own.processor_stopped_at - own.processor_lost;
}

OwnTimeOut::OwnTimeOut() {
  if (!reads_estimates) return;
  const std::lock_guard lock(own.mutex);
  if (own.time_outs++ > 0 || !own.has_started) return;
  own.elapsed += own.stretch.length();
  if (own.follows_the_processor) own.processor_stopped_at = real_time_of(CLOCK_PROCESS_CPUTIME_ID);
}

OwnTimeOut::~OwnTimeOut() {
  if (!reads_estimates) return;
  const std::lock_guard lock(own.mutex);
  if (--own.time_outs > 0 || !own.has_started) return;
  if (own.follows_the_processor)
    own.processor_lost += real_time_of(CLOCK_PROCESS_CPUTIME_ID) - own.processor_stopped_at;
  own.stretch = Stretch::starting_now();
}

}  // namespace cugrade::guest
