#pragma once

// The trace and the host's virtual clock.
//
// In a traced run time passes only through steps: a CUDA call, a clock read, a print or a piece of supplied
// host work, each made by the submission. A step costs a fixed nominal time, plus the experiment's delay if
// it is in the delayed phase. Two runs therefore print the same times, except where the delay reaches them.
// What the process's other code does (the worker's own calls, say) is no step and takes no time.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "protocol/experiment.hpp"
#include "runtime/interposing.hpp"

namespace cugrade::runtime {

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
constexpr Time allocation = 100us;
constexpr Time first_launch = 200us;
constexpr Time kernel = 1250us;
constexpr Time host_work = 4ms;
constexpr Time context = 100ms;

/// At 12 GB/s.
constexpr Time copy_of(std::size_t bytes) { return 1100us + Time(bytes / 12); }
}  // namespace nominal

Time host_time();
void spend_host_time(Time length);
void wait_on_host_until(Time moment);

/// The next reading of a timer, if the experiment makes them up.
std::optional<Time> made_up_length();

/// One event of the trace, sent when it is destroyed.
class Step {
 public:
  /// `stack` is taken here unless it is given.
  Step(protocol::EventKind kind, std::string_view name, std::optional<CallClass> call_class = {},
       std::optional<protocol::HostStack> stack = {});
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step();

  /// False if the run is not traced, or the submission did not make this step.
  explicit operator bool() const { return inside_.has_value(); }

  /// Notes that the step is in `phase`, and returns how long that takes. The delay counts `units` times.
  Time cost(Phase phase, Time nominal_time, std::size_t units = 1);
  /// The length of a part that no delay reaches.
  Time cost(Time nominal_time) const { return *this ? nominal_time : Time{}; }

  bool must_fail() const;
  void set_bytes(std::size_t bytes) { event_.bytes = bytes; }
  void set_result(int result) { event_.result = result; }

 private:
  protocol::Event event_;
  std::optional<InsideRuntime> inside_;
};

/// How many clock reads have followed one another with no other step between them.
std::uint64_t clock_reads_in_a_row();

/// Whether a call to an interposer comes from the submission of a traced run.
bool is_traced_call();

}  // namespace cugrade::runtime
