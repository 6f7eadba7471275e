// A program's clocks and sleeps, which are the device's in a traced run, and follow its estimates under
// `cugrade run`. std::chrono and omp_get_wtime read clock_gettime.

#include <sched.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "guest/cudart/connection.hpp"
#include "guest/cudart/own_time.hpp"

namespace cugrade::guest {
namespace {

using Time = std::chrono::nanoseconds;
using std::chrono::microseconds;
using std::chrono::seconds;

std::optional<Time> read_estimating_clock(clockid_t clock) {
  if (InsideRuntime::now()) return std::nullopt;
  // Most programs that call `time` only want a seed.
  const bool is_in_seconds = clock == protocol::ReadClock::calendar_seconds;
  if (!has_own_time() && (is_in_seconds || host_stack().empty())) return std::nullopt;
  const KeptErrno kept;
  const OwnTimeOut time_out;
  start_own_time();
  return own_reading_of(is_in_seconds ? CLOCK_REALTIME : clock) + time_added_by_the_card();
}

/// Empty if the caller is to get the real clock.
std::optional<Time> read_clock(std::string_view name, clockid_t clock, bool is_step = true) {
  if (reads_estimates) return read_estimating_clock(clock);
  std::optional<protocol::Origin> origin = traced_origin(name);
  if (!origin) return std::nullopt;
  return value_in<Time>(exchange(protocol::ReadClock{clock, is_step}, std::move(*origin)));
}

/// False if the caller is to sleep in earnest.
bool sleep_virtually(Time length, std::optional<clockid_t> until_clock = {}) {
  if (InsideRuntime::now()) return false;
  const bool is_over = value_in<bool>(
      exchange(protocol::Sleep{length.count(), until_clock}, traced_origin("").value_or(protocol::Origin())));
  if (is_over) sched_yield();
  return is_over;
}

/// What a real processor clock lacks: a card's runtime spins while it waits.
Time unspun_time() { return InsideRuntime::now() ? Time{} : time_slept_for_device(); }

Time length_of(const timespec& time) { return seconds(time.tv_sec) + Time(time.tv_nsec); }

Time length_of(const timeval& time) { return seconds(time.tv_sec) + microseconds(time.tv_usec); }

timespec as_timespec(Time time) { return {time / seconds(1), (time % seconds(1)).count()}; }

timeval as_timeval(Time time) { return {time / seconds(1), (time % seconds(1)) / microseconds(1)}; }

}  // namespace

CUGRADE_INTERPOSE(int, clock_gettime, (clockid_t id, timespec* result)) {
  const std::optional<Time> now = read_clock("clock_gettime", id);
  if (now) *result = as_timespec(*now);
  const int status = now ? 0 : CUGRADE_NEXT(clock_gettime)(id, result);
  if (!now && status == 0 && (id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID))
    *result = as_timespec(length_of(*result) + unspun_time());
  return status;
}

CUGRADE_INTERPOSE(int, timespec_get, (timespec * result, int base)) {
  const std::optional<Time> now = read_clock("timespec_get", CLOCK_REALTIME);
  if (!now) return CUGRADE_NEXT(timespec_get)(result, base);
  *result = as_timespec(*now);
  return base;
}

CUGRADE_INTERPOSE(int, gettimeofday, (timeval * result, void* zone)) {
  const std::optional<Time> now = read_clock("gettimeofday", CLOCK_REALTIME);
  const int status = CUGRADE_NEXT(gettimeofday)(result, zone);
  if (now && result != nullptr) *result = as_timeval(*now);
  return status;
}

CUGRADE_INTERPOSE(time_t, time, (time_t * result)) {
  const std::optional<Time> now = read_clock("time", protocol::ReadClock::calendar_seconds);
  if (!now) return CUGRADE_NEXT(time)(result);
  if (result != nullptr) *result = *now / seconds(1);
  return *now / seconds(1);
}

CUGRADE_INTERPOSE(clock_t, clock, ()) {
  const std::optional<Time> now = read_clock("clock", CLOCK_PROCESS_CPUTIME_ID);
  constexpr Time tick = Time(seconds(1)) / CLOCKS_PER_SEC;
  return now ? *now / tick : CUGRADE_NEXT(clock)() + unspun_time() / tick;
}

CUGRADE_INTERPOSE(clock_t, times, (tms * result)) {
  const std::optional<Time> now = read_clock("times", CLOCK_MONOTONIC);
  const Time tick = Time(seconds(1)) / sysconf(_SC_CLK_TCK);
  if (!now) {
    const clock_t real = CUGRADE_NEXT(times)(result);
    if (result != nullptr) result->tms_utime += unspun_time() / tick;
    return real;
  }
  if (result != nullptr)
    *result = {.tms_utime = read_clock("times", CLOCK_PROCESS_CPUTIME_ID, false).value_or(Time{}) / tick};
  return *now / tick;
}

CUGRADE_INTERPOSE(int, getrusage, (int who, rusage* result)) {
  const std::optional<Time> now = read_clock("getrusage", CLOCK_PROCESS_CPUTIME_ID);
  if (now && tracing) *result = {};
  const int status = now && tracing ? 0 : CUGRADE_NEXT(getrusage)(who, result);
  if (now && status == 0) result->ru_utime = as_timeval(*now), result->ru_stime = {};
  if (!now && status == 0 && who != RUSAGE_CHILDREN)
    result->ru_utime = as_timeval(length_of(result->ru_utime) + unspun_time());
  return status;
}

CUGRADE_INTERPOSE(int, nanosleep, (const timespec* length, timespec* left)) {
  return sleep_virtually(length_of(*length)) ? 0 : CUGRADE_NEXT(nanosleep)(length, left);
}

CUGRADE_INTERPOSE(int, clock_nanosleep, (clockid_t id, int flags, const timespec* time, timespec* left)) {
  const std::optional<clockid_t> until = (flags & TIMER_ABSTIME) != 0 ? std::optional(id) : std::nullopt;
  if (sleep_virtually(length_of(*time), until)) return 0;
  const std::optional<Time> now = until && reads_estimates ? read_estimating_clock(id) : std::nullopt;
  if (!now) return CUGRADE_NEXT(clock_nanosleep)(id, flags, time, left);
  const timespec length = as_timespec(std::max(length_of(*time) - *now, Time{}));
  return CUGRADE_NEXT(clock_nanosleep)(id, 0, &length, nullptr);
}

CUGRADE_INTERPOSE(int, usleep, (useconds_t length)) {
  return sleep_virtually(microseconds(length)) ? 0 : CUGRADE_NEXT(usleep)(length);
}

CUGRADE_INTERPOSE(unsigned, sleep, (unsigned length)) {
  return sleep_virtually(seconds(length)) ? 0 : CUGRADE_NEXT(sleep)(length);
}

}  // namespace cugrade::guest
