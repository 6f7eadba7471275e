#include "device/trace.hpp"

#include <cmath>
#include <exception>

#include "protocol/wire.hpp"
#include "support/digest.hpp"

namespace cugrade::device {
namespace {

// Over seventy years, and far from overflowing.
constexpr Time end_of_time(std::int64_t{1} << 61);

protocol::SiteId site_of(std::string_view name, const protocol::HostStack& stack) {
  const std::string_view addresses(reinterpret_cast<const char*>(stack.data()),
                                   stack.size() * sizeof stack[0]);
  return Digest().add(name).add(addresses).number();
}

}  // namespace

void Trace::spend(Time length) {
  host_time_ = std::min(host_time_ + std::min(length, end_of_time), end_of_time);
}

// The lengths are uneven, so that a ratio of two varies too. They grow, so that a wait for a second ends.
std::optional<Time> Trace::made_up_length() {
  const double seconds = experiment_.made_up_seconds;
  if (seconds <= 0) return std::nullopt;
  const int reading = made_up_readings_++;
  const auto draw = Digest().add(std::to_string(reading)).add(std::to_string(seconds * 1e9)).number() % 1000;
  const double grown = std::min(std::ldexp(seconds, reading / 32), std::max(seconds, 1.0));
  return Time(std::llround(grown * 1e9 * std::exp2(static_cast<double>(draw) / 200)));
}

void Trace::add(protocol::Event event) {
  if (event_count_ > protocol::longest_list) return;
  if (++event_count_ > protocol::longest_list) return record_.add({.events_complete = false});
  if (!known_sites_.insert(event.site).second) event.stack.clear();
  record_.add({.events = {std::move(event)}});
}

void Trace::do_host_work(const protocol::HostWork& work, const protocol::Origin& origin, Guest& guest) {
  using Kind = protocol::HostWork::Kind;
  Step step(*this, protocol::EventKind::host_work, origin);
  if (!step) return;
  if (work.kind == Kind::setup) return step.spend(Phase::host_setup, nominal::host_setup);
  const std::size_t size = work.size;
  step.set_bytes(size);
  if (work.kind == Kind::writes) return spend(step.cost_of_first_touch(work.buffer, size, guest));
  const Time by_size(std::min<std::size_t>(size, end_of_time.count()));
  step.spend(Phase::host_work, nominal::host_work + by_size);
  // Memory beyond what earlier calls covered is touched for the first time.
  if (largest_host_work_ && size <= *largest_host_work_) return;
  largest_host_work_ = size;
  step.spend(Phase::first_host_work, by_size);
}

Step::Step(Trace& trace, protocol::EventKind kind, const protocol::Origin& origin,
           std::optional<CallClass> call_class)
    : trace_(trace) {
  if (!trace.follows(origin)) return;
  event_ = {.kind = kind,
            .name = origin.name,
            .call_class = call_class,
            .site = site_of(origin.name, origin.stack),
            .stack = origin.stack,
            .output_bytes = origin.printed_bytes};
  trace.clock_reads_in_a_row_ = kind == protocol::EventKind::clock_read ? trace.clock_reads_in_a_row_ + 1 : 0;
}

// A call that never returns is no step.
Step::~Step() {
  if (*this && std::uncaught_exceptions() == 0) trace_.add(std::move(event_));
}

Time Step::cost(Phase phase, Time nominal_time, std::size_t units) {
  if (!*this) return {};
  if (std::ranges::count(event_.phases, phase) == 0) event_.phases.push_back(phase);
  const std::optional<protocol::Delay>& delay = trace_.experiment_.delay;
  if (!delay || delay->phase != phase) return nominal_time;
  if (delay->site && delay->site != event_.site && delay->site != event_.launch) return nominal_time;
  constexpr double longest_delay_seconds = 1e7;
  const Time added(
      std::llround(1e9 * std::min(delay->seconds * static_cast<double>(units), longest_delay_seconds)));
  if (!delay->holds_the_host) return nominal_time + added;
  trace_.spend(added);
  return nominal_time;
}

// A warm-up that writes one byte of each page is enough, and it leaves a mark in any page's worth.
Time Step::cost_of_first_touch(protocol::Address start, std::size_t size, Guest& guest) {
  constexpr std::size_t page = 4096, too_few_to_tell = 64;
  if (!*this || !trace_.experiment_.marks_host_memory || size < too_few_to_tell) return {};
  const std::size_t sampled = std::min(size, page);
  const std::string tail = guest.read_text(start + size - sampled, sampled);
  const bool is_untouched = tail.find_first_not_of(protocol::untouched_host_byte) == std::string::npos;
  return is_untouched ? cost(Phase::first_touch, nominal::first_touch) : Time{};
}

void Step::identify(const protocol::Launch& launch) {
  if (!*this) return;
  const protocol::LaunchShape& shape = launch.shape;
  event_.launch = Digest()
                      .add(event_.name)
                      .add(protocol::to_wire(shape.grid) + protocol::to_wire(shape.block))
                      .add(launch.arguments)
                      .number();
}

bool Step::is_skipped() const {
  return *this && std::ranges::count(trace_.experiment_.skipped_launches, event_.launch) > 0;
}

bool Step::must_fail() const {
  return *this && event_.call_class && std::ranges::count(trace_.experiment_.failing_sites, event_.site) > 0;
}

}  // namespace cugrade::device
