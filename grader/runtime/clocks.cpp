// The clocks and sleeps of a traced program. std::chrono and omp_get_wtime read clock_gettime.

#include <sched.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>

#include "runtime/call.hpp"
#include "runtime/report.hpp"
#include "runtime/trace.hpp"

namespace cugrade::runtime {
namespace {

using std::chrono::microseconds;
using std::chrono::seconds;

enum class Clock { calendar_seconds, calendar, monotonic, processor };

std::atomic<Time::rep> slept_nanoseconds = 0;
std::atomic<Time::rep> made_up_nanoseconds = 0;

Clock clock_of(clockid_t id) {
  if (id == CLOCK_REALTIME || id == CLOCK_REALTIME_COARSE || id == CLOCK_TAI) return Clock::calendar;
  if (id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID || id < 0) return Clock::processor;
  return Clock::monotonic;
}

/// A card's runtime spins while it waits, so only sleep stops the processor's clock.
/// The others start at their first reading: a program that seeds from one gets the same seed under any delay.
Time reading_of(Clock clock) {
  const Time made_up(made_up_nanoseconds.load());
  const Time now = made_up > Time{} ? made_up + Time(slept_nanoseconds.load()) : host_time();
  if (clock == Clock::processor) return now - Time(slept_nanoseconds.load());
  static std::array<std::atomic<Time::rep>, 3> origins{};
  std::atomic<Time::rep>& origin = origins.at(static_cast<std::size_t>(clock));
  Time::rep unset = 0;
  origin.compare_exchange_strong(unset, now.count());
  const seconds start(clock == Clock::monotonic ? 1 : 1'600'000'000 + experiment().seed % 100'000'000);
  return start + now - Time(origin.load());
}

/// Reads come ever further apart in a loop that does nothing else, so a wait of seconds ends in good time.
Time cost_of_next_read() {
  constexpr std::uint64_t reads_per_doubling = 32;
  constexpr std::uint64_t most_doublings = 12;
  return nominal::clock_read * (1 << std::min(clock_reads_in_a_row() / reads_per_doubling, most_doublings));
}

/// Empty if the caller is to get the real clock.
std::optional<Time> read_clock(std::string_view name, Clock clock) {
  if (!tracing) return std::nullopt;
  const Step step(protocol::EventKind::clock_read, name);
  if (!step) return std::nullopt;
  spend_host_time(cost_of_next_read());
  made_up_nanoseconds += made_up_length().value_or(Time{}).count();
  return reading_of(clock);
}

/// False if the caller is to sleep in earnest.
bool sleep_virtually(Time length) {
  if (!InsideRuntime::now()) let_device_catch_up();
  if (!is_traced_call()) return false;
  length = std::max(length, Time{});
  spend_host_time(length);
  slept_nanoseconds += length.count();
  sched_yield();
  return true;
}

Time length_of(const timespec& time) { return seconds(time.tv_sec) + Time(time.tv_nsec); }

timespec as_timespec(Time time) { return {time / seconds(1), (time % seconds(1)).count()}; }

timeval as_timeval(Time time) { return {time / seconds(1), (time % seconds(1)) / microseconds(1)}; }

}  // namespace

CUGRADE_INTERPOSE(int, clock_gettime, (clockid_t id, timespec* result)) {
  const std::optional<Time> now = read_clock("clock_gettime", clock_of(id));
  if (!now) return CUGRADE_NEXT(clock_gettime)(id, result);
  *result = as_timespec(*now);
  return 0;
}

CUGRADE_INTERPOSE(int, timespec_get, (timespec * result, int base)) {
  const std::optional<Time> now = read_clock("timespec_get", Clock::calendar);
  if (!now) return CUGRADE_NEXT(timespec_get)(result, base);
  *result = as_timespec(*now);
  return base;
}

CUGRADE_INTERPOSE(int, gettimeofday, (timeval * result, void* zone)) {
  const std::optional<Time> now = read_clock("gettimeofday", Clock::calendar);
  const int status = CUGRADE_NEXT(gettimeofday)(result, zone);
  if (now && result != nullptr) *result = as_timeval(*now);
  return status;
}

CUGRADE_INTERPOSE(time_t, time, (time_t * result)) {
  const std::optional<Time> now = read_clock("time", Clock::calendar_seconds);
  if (!now) return CUGRADE_NEXT(time)(result);
  if (result != nullptr) *result = *now / seconds(1);
  return *now / seconds(1);
}

CUGRADE_INTERPOSE(clock_t, clock, ()) {
  const std::optional<Time> now = read_clock("clock", Clock::processor);
  return now ? *now / (Time(seconds(1)) / CLOCKS_PER_SEC) : CUGRADE_NEXT(clock)();
}

CUGRADE_INTERPOSE(clock_t, times, (tms * result)) {
  const std::optional<Time> now = read_clock("times", Clock::monotonic);
  if (!now) return CUGRADE_NEXT(times)(result);
  const Time tick = Time(seconds(1)) / sysconf(_SC_CLK_TCK);
  if (result != nullptr) *result = {.tms_utime = reading_of(Clock::processor) / tick};
  return *now / tick;
}

CUGRADE_INTERPOSE(int, getrusage, (int who, rusage* result)) {
  const std::optional<Time> now = read_clock("getrusage", Clock::processor);
  if (!now) return CUGRADE_NEXT(getrusage)(who, result);
  *result = {.ru_utime = as_timeval(*now)};
  return 0;
}

CUGRADE_INTERPOSE(int, nanosleep, (const timespec* length, timespec* left)) {
  return sleep_virtually(length_of(*length)) ? 0 : CUGRADE_NEXT(nanosleep)(length, left);
}

CUGRADE_INTERPOSE(int, clock_nanosleep, (clockid_t id, int flags, const timespec* time, timespec* left)) {
  const bool until = (flags & TIMER_ABSTIME) != 0 && is_traced_call();
  const Time length = length_of(*time) - (until ? reading_of(clock_of(id)) : Time{});
  return sleep_virtually(length) ? 0 : CUGRADE_NEXT(clock_nanosleep)(id, flags, time, left);
}

CUGRADE_INTERPOSE(int, usleep, (useconds_t length)) {
  return sleep_virtually(microseconds(length)) ? 0 : CUGRADE_NEXT(usleep)(length);
}

CUGRADE_INTERPOSE(unsigned, sleep, (unsigned length)) {
  return sleep_virtually(seconds(length)) ? 0 : CUGRADE_NEXT(sleep)(length);
}

}  // namespace cugrade::runtime
