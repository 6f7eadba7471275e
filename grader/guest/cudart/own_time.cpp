#include "guest/cudart/own_time.hpp"

#include <atomic>
#include <ctime>
#include <mutex>

#include "guest/cudart/interposing.hpp"

namespace cugrade::guest {
namespace {

struct StoppedClock {
  clockid_t id = CLOCK_MONOTONIC;
  bool is_in_use = false;
  std::chrono::nanoseconds stopped_at{};
  std::chrono::nanoseconds lost{};

  std::chrono::nanoseconds now() const {
    const InsideRuntime inside;
    timespec time{};
    clock_gettime(id, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
};

struct OwnTime {
  std::mutex mutex;
  std::atomic<bool> has_started = false;
  std::chrono::nanoseconds start{};
  int time_outs = 0;
  /// Reading the processor's takes a system call, so that is put off until the program does it.
  StoppedClock clocks[2] = {{CLOCK_MONOTONIC}, {CLOCK_PROCESS_CPUTIME_ID}};

  std::chrono::nanoseconds lost_by(StoppedClock& clock) const {
    if (!std::exchange(clock.is_in_use, true)) clock.stopped_at = clock.now();
    return time_outs == 0 ? clock.lost : clock.lost + clock.now() - clock.stopped_at;
  }
};

constinit OwnTime own;

}  // namespace

void start_own_time() {
  if (!reads_estimates || own.has_started) return;
  const std::lock_guard lock(own.mutex);
  own.clocks[0].is_in_use = true;
  if (!own.has_started.exchange(true)) own.start = own.clocks[0].now();
}

bool has_own_time() { return own.has_started.load(std::memory_order_relaxed); }

std::chrono::nanoseconds own_time() {
  if (!has_own_time()) return {};
  const std::lock_guard lock(own.mutex);
  const StoppedClock& clock = own.clocks[0];
  return (own.time_outs == 0 ? clock.now() : clock.stopped_at) - clock.lost - own.start;
}

std::chrono::nanoseconds time_in_the_runtime(bool of_the_processor) {
  const std::lock_guard lock(own.mutex);
  return own.lost_by(own.clocks[of_the_processor ? 1 : 0]);
}

OwnTimeOut::OwnTimeOut() {
  if (!counts_) return;
  const std::lock_guard lock(own.mutex);
  if (own.time_outs++ > 0) return;
  for (StoppedClock& clock : own.clocks) {
    if (clock.is_in_use) clock.stopped_at = clock.now();
  }
}

OwnTimeOut::~OwnTimeOut() {
  if (!counts_) return;
  const std::lock_guard lock(own.mutex);
  if (--own.time_outs > 0) return;
  for (StoppedClock& clock : own.clocks) {
    if (clock.is_in_use) clock.lost += clock.now() - clock.stopped_at;
  }
}

}  // namespace cugrade::guest
