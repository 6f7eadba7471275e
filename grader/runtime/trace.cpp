#include "runtime/trace.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <mutex>
#include <unordered_set>

#include "runtime/call.hpp"
#include "runtime/host_stack.hpp"
#include "runtime/report.hpp"
#include "support/digest.hpp"

namespace cugrade::runtime {
namespace {

std::atomic<Time::rep> host_nanoseconds = 0;
std::atomic<std::uint64_t> clock_read_streak = 0;
std::atomic<std::size_t> event_count = 0;

/// A step must leave errno alone: the program may be about to print it.
struct KeptErrno {
  int value = errno;
  ~KeptErrno() { errno = value; }
};

bool trace_is_full() { return event_count > protocol::longest_list; }

protocol::SiteId site_of(std::string_view name, const protocol::HostStack& stack) {
  const std::string_view addresses(reinterpret_cast<const char*>(stack.data()),
                                   stack.size() * sizeof stack[0]);
  return Digest().add(name).add(addresses).number();
}

// The standard streams of C++ write through stdio: printing.cpp sees to that.
std::uint64_t bytes_printed() {
  std::fflush(stdout);
  std::fflush(stderr);
  return std::max<off_t>(lseek(STDOUT_FILENO, 0, SEEK_CUR), 0);
}

void record(protocol::Event event) {
  static std::mutex mutex;
  static std::unordered_set<protocol::SiteId> known_sites;
  const std::lock_guard lock(mutex);
  if (trace_is_full()) return;
  if (++event_count > protocol::longest_list) return send({.events_complete = false});
  if (!known_sites.insert(event.site).second) event.stack.clear();
  send({.events = {std::move(event)}});
}

}  // namespace

Time host_time() { return Time(host_nanoseconds.load()); }

void spend_host_time(Time length) { host_nanoseconds += length.count(); }

void wait_on_host_until(Time moment) {
  Time::rep now = host_nanoseconds;
  while (now < moment.count() && !host_nanoseconds.compare_exchange_weak(now, moment.count())) {
  }
}

// The lengths are uneven, so that a ratio of two varies too. They grow, so that a wait for a second ends.
std::optional<Time> made_up_length() {
  const double seconds = experiment().made_up_seconds;
  if (seconds <= 0) return std::nullopt;
  static std::atomic<int> readings = 0;
  const int reading = readings++;
  const auto draw = Digest().add(std::to_string(reading)).add(std::to_string(seconds * 1e9)).number() % 1000;
  const double grown = std::min(std::ldexp(seconds, reading / 32), std::max(seconds, 1.0));
  return Time(std::llround(grown * 1e9 * std::exp2(static_cast<double>(draw) / 200)));
}

std::uint64_t clock_reads_in_a_row() { return clock_read_streak; }

bool is_traced_call() { return tracing && !InsideRuntime::now() && !host_stack().empty(); }

Step::Step(protocol::EventKind kind, std::string_view name, std::optional<CallClass> call_class,
           std::optional<protocol::HostStack> stack) {
  if (!tracing || InsideRuntime::now()) return;
  const KeptErrno kept;
  inside_.emplace();
  event_.stack = stack ? std::move(*stack) : host_stack();
  if (event_.stack.empty()) {
    inside_.reset();
    return;
  }
  event_.kind = kind;
  event_.name = name;
  event_.call_class = call_class;
  event_.site = site_of(name, event_.stack);
  if (!trace_is_full()) event_.output_bytes = bytes_printed();
  clock_read_streak = kind == protocol::EventKind::clock_read ? clock_read_streak + 1 : 0;
}

Step::~Step() {
  if (!*this) return;
  const KeptErrno kept;
  record(std::move(event_));
}

Time Step::cost(Phase phase, Time nominal_time, std::size_t units) {
  if (!*this) return {};
  if (std::ranges::count(event_.phases, phase) == 0) event_.phases.push_back(phase);
  const std::optional<protocol::Delay>& delay = experiment().delay;
  if (!delay || delay->phase != phase || delay->site.value_or(event_.site) != event_.site)
    return nominal_time;
  return nominal_time + Time(std::llround(delay->seconds * 1e9 * static_cast<double>(units)));
}

bool Step::must_fail() const {
  return *this && event_.call_class && std::ranges::count(experiment().failing_sites, event_.site) > 0;
}

}  // namespace cugrade::runtime

/// An assignment's supplied CPU function calls this, so that its work has a place on the virtual clock.
extern "C" void cugrade_host_work(std::size_t size) {
  using namespace cugrade::runtime;
  let_device_catch_up();
  Step step(cugrade::protocol::EventKind::host_work, "host work");
  if (!step) return;
  step.set_bytes(size);
  spend_host_time(step.cost(cugrade::Phase::host_work, nominal::host_work + Time(size)));

  // Memory beyond what earlier calls covered is touched for the first time.
  static std::mutex mutex;
  static std::optional<std::size_t> largest_size;
  const std::lock_guard lock(mutex);
  if (largest_size && size <= *largest_size) return;
  largest_size = size;
  spend_host_time(step.cost(cugrade::Phase::first_host_work, Time(size)));
}
