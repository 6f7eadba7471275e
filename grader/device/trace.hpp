#pragma once

// The trace and the host's virtual clock.
//
// In a traced run time passes only through steps: a CUDA call, a clock read, a print or a piece of supplied
// host work, each made by the submission. A step costs a fixed nominal time, plus the experiment's delay if
// it is in the delayed phase. Two runs therefore print the same times, except where the delay reaches them.
// What the process's other code does (the worker's own calls, say) is no step and takes no time.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_set>

#include "device/guest.hpp"
#include "device/record.hpp"
#include "protocol/link_messages.hpp"

namespace cugrade::device {

/// A length of time, or a moment as the time since the start.
using Time = std::chrono::nanoseconds;

/// Work that programs time takes over a millisecond, so that no whole number of milliseconds is a zero
/// divisor.
namespace nominal {
using namespace std::chrono_literals;
constexpr Time clock_read = 2us;
constexpr Time call = 5us;
constexpr Time print = 10us;
constexpr Time memset = 20us;
constexpr Time first_touch = 50us;
constexpr Time allocation = 100us;
constexpr Time host_setup = 100us;
constexpr Time first_launch = 200us;
constexpr Time kernel = 1250us;
constexpr Time host_work = 4ms;
constexpr Time context = 100ms;

/// At 12 GB/s.
constexpr Time copy_of(std::size_t bytes) {
  return 1100us + Time(std::min<std::size_t>(bytes, 1ULL << 40) / 12);
}
}  // namespace nominal

class Trace {
 public:
  Trace(const protocol::Experiment& experiment, Record& record) : experiment_(experiment), record_(record) {}

  /// Whether what comes from there is a step.
  bool follows(const protocol::Origin& origin) const { return experiment_.trace && !origin.stack.empty(); }

  Time host_time() const { return host_time_; }
  void spend(Time length);
  void wait_until(Time moment) { host_time_ = std::max(host_time_, moment); }

  /// How many clock reads have followed one another with no other step between them.
  std::uint64_t clock_reads_in_a_row() const { return clock_reads_in_a_row_; }

  /// The next reading of a timer, if the experiment makes them up.
  std::optional<Time> made_up_length();

  /// An assignment's supplied CPU function has its place on the virtual clock.
  void do_host_work(const protocol::HostWork& work, const protocol::Origin& origin, Guest& guest);

 private:
  friend class Step;

  void add(protocol::Event event);

  const protocol::Experiment& experiment_;
  Record& record_;
  Time host_time_{};
  std::uint64_t clock_reads_in_a_row_ = 0;
  std::size_t event_count_ = 0;
  int made_up_readings_ = 0;
  std::unordered_set<protocol::SiteId> known_sites_;
  std::optional<std::size_t> largest_host_work_;
};

/// One event of the trace, recorded when it is destroyed.
class Step {
 public:
  Step(Trace& trace, protocol::EventKind kind, const protocol::Origin& origin,
       std::optional<CallClass> call_class = {});
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step();

  /// False if the run is not traced, or the submission did not make this step.
  explicit operator bool() const { return !event_.stack.empty(); }

  /// Notes that the step is in `phase`, and returns how long that takes. The delay counts `units` times.
  Time cost(Phase phase, Time nominal_time, std::size_t units = 1);
  /// The length of a part that no delay reaches.
  Time cost(Time nominal_time) const { return *this ? nominal_time : Time{}; }
  /// What writing this range of the guest's memory adds, if nothing has written it yet.
  Time cost_of_first_touch(protocol::Address start, std::size_t size, Guest& guest);

  // These put a cost on the host's clock.
  void spend(Phase phase, Time nominal_time) { trace_.spend(cost(phase, nominal_time)); }
  void spend(Time nominal_time) const { trace_.spend(cost(nominal_time)); }

  bool must_fail() const;
  /// Tells the launch apart from others of its site. Call it before asking for a cost.
  void identify(const protocol::Launch& launch);
  bool is_skipped() const;
  /// Of a graph's many copies, the largest counts.
  void set_bytes(std::size_t bytes) { event_.bytes = std::max<std::uint64_t>(event_.bytes, bytes); }
  std::uint64_t bytes() const { return event_.bytes; }
  void set_result(int result) { event_.result = result; }

 private:
  Trace& trace_;
  protocol::Event event_;
};

}  // namespace cugrade::device
