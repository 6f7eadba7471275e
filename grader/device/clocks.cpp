#include "device/clocks.hpp"

#include <algorithm>
#include <ctime>

#include "protocol/link.hpp"

namespace cugrade::device {
namespace {

enum class Clock { calendar_seconds, calendar, monotonic, processor };

Clock clock_of(clockid_t id) {
  if (id == protocol::ReadClock::calendar_seconds) return Clock::calendar_seconds;
  if (id == CLOCK_REALTIME || id == CLOCK_REALTIME_COARSE || id == CLOCK_TAI) return Clock::calendar;
  if (id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID || id < 0) return Clock::processor;
  return Clock::monotonic;
}

/// Reads come ever further apart in a loop that does nothing else, so a wait of seconds ends in good time.
Time cost_of_read_after(std::uint64_t reads_in_a_row) {
  constexpr std::uint64_t reads_per_doubling = 32;
  constexpr std::uint64_t most_doublings = 12;
  return nominal::clock_read * (1 << std::min(reads_in_a_row / reads_per_doubling, most_doublings));
}

}  // namespace

/// A card's runtime spins while it waits, so only sleep stops the processor's clock.
/// The others start at their first reading: a program that seeds from one gets the same seed under any delay.
Time VirtualClocks::reading_of(std::int32_t clock_id) {
  const Clock clock = clock_of(clock_id);
  const Time now = made_up_ > Time{} ? made_up_ + slept_ : trace_.host_time();
  if (clock == Clock::processor) return now - slept_;
  std::optional<Time>& origin = origins_.at(static_cast<std::size_t>(clock));
  if (!origin) origin = now;
  const std::chrono::seconds start(clock == Clock::monotonic ? 1 : 1'600'000'000 + seed_ % 100'000'000);
  return start + now - *origin;
}

Time VirtualClocks::read(const protocol::ReadClock& request, const protocol::Origin& origin) {
  if (request.is_step) {
    const Step step(trace_, protocol::EventKind::clock_read, origin);
    step.spend(cost_of_read_after(trace_.clock_reads_in_a_row()));
    made_up_ += trace_.made_up_length().value_or(Time{});
  }
  return reading_of(request.clock);
}

void VirtualClocks::sleep(const protocol::Sleep& request) {
  Time length = std::max(Time(request.nanoseconds), Time{});
  if (request.until_clock) length -= reading_of(*request.until_clock);
  const Time before = trace_.host_time();
  trace_.spend(std::max(length, Time{}));
  slept_ += trace_.host_time() - before;
}

std::string VirtualClocks::entropy(const protocol::ReadEntropy& request) {
  if (request.size > protocol::most_entropy_bytes) throw protocol::Breach("a size is too large");
  std::string bytes;
  while (bytes.size() < request.size) {
    const auto number = static_cast<std::uint32_t>(generator_());
    bytes.append(reinterpret_cast<const char*>(&number), request.in_words ? sizeof number : 1);
  }
  return bytes;
}

std::int32_t VirtualClocks::process_id() const {
  // Linux gives no process a number this high, so a signal sent to it reaches nobody.
  constexpr std::int32_t beyond_real_processes = 1 << 23;
  return beyond_real_processes + static_cast<std::int32_t>(seed_ % beyond_real_processes);
}

}  // namespace cugrade::device
