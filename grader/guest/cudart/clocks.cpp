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

/// Empty if the caller is to get the real clock.
std::optional<Time> read_clock(std::string_view name, clockid_t clock, bool is_step = true) {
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

bool is_of_the_processor(clockid_t id) {
  return id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID;
}

/// What to add to a real clock that has just been read. A card's runtime spins while it waits, which a
/// processor clock would count.
Time correction_for(clockid_t id) {
  if (InsideRuntime::now()) return {};
  if (!reads_estimates) return is_of_the_processor(id) ? time_slept_for_device() : Time{};
  if (!has_own_time() && (id == protocol::ReadClock::calendar_seconds || host_stack().empty())) return {};
  start_own_time();
  const Time lost = time_in_the_runtime(is_of_the_processor(id));
  return time_added_by_the_card() - lost;
}

Time unspun_time() { return correction_for(CLOCK_PROCESS_CPUTIME_ID); }

Time length_of(const timespec& time) { return seconds(time.tv_sec) + Time(time.tv_nsec); }

Time length_of(const timeval& time) { return seconds(time.tv_sec) + microseconds(time.tv_usec); }

timespec as_timespec(Time time) { return {time / seconds(1), (time % seconds(1)).count()}; }

timeval as_timeval(Time time) { return {time / seconds(1), (time % seconds(1)) / microseconds(1)}; }

}  // namespace

CUGRADE_INTERPOSE(int, clock_gettime, (clockid_t id, timespec* result)) {
  const std::optional<Time> now = read_clock("clock_gettime", id);
  if (now) *result = as_timespec(*now);
  const int status = now ? 0 : CUGRADE_NEXT(clock_gettime)(id, result);
  if (!now && status == 0) *result = as_timespec(length_of(*result) + correction_for(id));
  return status;
}

CUGRADE_INTERPOSE(int, timespec_get, (timespec * result, int base)) {
  const std::optional<Time> now = read_clock("timespec_get", CLOCK_REALTIME);
  if (!now && CUGRADE_NEXT(timespec_get)(result, base) == 0) return 0;
  *result = as_timespec(now ? *now : length_of(*result) + correction_for(CLOCK_REALTIME));
  return base;
}

CUGRADE_INTERPOSE(int, gettimeofday, (timeval * result, void* zone)) {
  const std::optional<Time> now = read_clock("gettimeofday", CLOCK_REALTIME);
  const int status = CUGRADE_NEXT(gettimeofday)(result, zone);
  if (result != nullptr)
    *result = as_timeval(now ? *now : length_of(*result) + correction_for(CLOCK_REALTIME));
  return status;
}

CUGRADE_INTERPOSE(time_t, time, (time_t * result)) {
  const std::optional<Time> now = read_clock("time", protocol::ReadClock::calendar_seconds);
  const time_t value =
      now ? *now / seconds(1)
          : CUGRADE_NEXT(time)(nullptr) + correction_for(protocol::ReadClock::calendar_seconds) / seconds(1);
  if (result != nullptr) *result = value;
  return value;
}

CUGRADE_INTERPOSE(clock_t, clock, ()) {
  const std::optional<Time> now = read_clock("clock", CLOCK_PROCESS_CPUTIME_ID);
  constexpr Time tick = Time(seconds(1)) / CLOCKS_PER_SEC;
  if (now) return *now / tick;
  const clock_t real = CUGRADE_NEXT(clock)();
  return real + unspun_time() / tick;
}

CUGRADE_INTERPOSE(clock_t, times, (tms * result)) {
  const std::optional<Time> now = read_clock("times", CLOCK_MONOTONIC);
  const Time tick = Time(seconds(1)) / sysconf(_SC_CLK_TCK);
  if (!now) {
    const clock_t real = CUGRADE_NEXT(times)(result);
    if (result != nullptr) result->tms_utime += unspun_time() / tick;
    return real + correction_for(CLOCK_MONOTONIC) / tick;
  }
  if (result != nullptr)
    *result = {.tms_utime = read_clock("times", CLOCK_PROCESS_CPUTIME_ID, false).value_or(Time{}) / tick};
  return *now / tick;
}

CUGRADE_INTERPOSE(int, getrusage, (int who, rusage* result)) {
  const std::optional<Time> now = read_clock("getrusage", CLOCK_PROCESS_CPUTIME_ID);
  if (now) *result = {.ru_utime = as_timeval(*now)};
  const int status = now ? 0 : CUGRADE_NEXT(getrusage)(who, result);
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
  const timespec real = until ? as_timespec(std::max(length_of(*time) - correction_for(id), Time{})) : *time;
  return CUGRADE_NEXT(clock_nanosleep)(id, flags, &real, left);
}

CUGRADE_INTERPOSE(int, usleep, (useconds_t length)) {
  return sleep_virtually(microseconds(length)) ? 0 : CUGRADE_NEXT(usleep)(length);
}

CUGRADE_INTERPOSE(unsigned, sleep, (unsigned length)) {
  return sleep_virtually(seconds(length)) ? 0 : CUGRADE_NEXT(sleep)(length);
}

}  // namespace cugrade::guest
