#include "device/timeline.hpp"

#include <algorithm>

#include "model/hopper.hpp"

namespace cugrade::device {
namespace {

namespace calls = model::hopper::calls;

template <class... Kinds>
bool is_among(const protocol::Command& command) {
  return (std::holds_alternative<Kinds>(command) || ...);
}

}  // namespace

double Timeline::seconds_to_allocate(protocol::Storage storage, double bytes) const {
  // Small pinned allocations come out of pages that are pinned already.
  constexpr double pooled_bytes = 2 << 20;
  if (storage != protocol::Storage::pinned) return calls::allocation + bytes * calls::allocation_per_byte;
  return bytes < pooled_bytes ? calls::event : bytes * calls::pinning_per_byte;
}

void Timeline::make_call(const protocol::Command& command, const emulator::Memory& memory) {
  using namespace protocol;
  const bool is_a_repeat = purpose_ == EstimatePlan::Purpose::call;
  const auto spend = [&](double& total, double seconds) {
    total += seconds;
    added_time_ += seconds;
  };
  if (is_among<Launch, LaunchGraph>(command)) return spend(estimate_.launching_seconds, calls::launch);
  if (is_among<protocol::Copy>(command)) return spend(estimate_.copying_seconds, calls::copy);
  if (is_among<Fill>(command)) return spend(estimate_.copying_seconds, calls::memset);
  if (const auto* request = std::get_if<Allocate>(&command); request != nullptr && !is_a_repeat)
    return spend(estimate_.allocating_seconds,
                 seconds_to_allocate(request->storage, static_cast<double>(request->size[0])));
  if (const auto* request = std::get_if<Free>(&command)) {
    const emulator::Allocation* freed = memory.find(request->address);
    if (freed == nullptr) return;
    return spend(
        estimate_.allocating_seconds,
        (is_a_repeat ? 2 : 1) * seconds_to_allocate(request->storage, static_cast<double>(freed->size)));
  }
  added_time_ += is_among<CreateStream, DestroyStream>(command) ? calls::stream
                 : is_among<Instantiate, EndCapture>(command)   ? calls::graph
                 : is_among<RecordEvent>(command)               ? calls::event
                                                                : calls::other;
}

double Timeline::end_of(const emulator::StreamProgress& progress) const {
  double end = backlog_;
  for (const WorkQueue::Ticket ticket : progress) {
    if (ticket >= first_ticket_ && ticket - first_ticket_ < ends_.size())
      end = std::max(end, ends_[ticket - first_ticket_]);
  }
  return end;
}

std::function<void()> Timeline::placed(std::function<void()> work, const Milestone& before,
                                       WorkQueue::Ticket ticket) {
  if (first_ticket_ == 0) first_ticket_ = ticket;
  return [this, work = std::move(work), after = before.progress, ticket, issued_at = host_time()] {
    running_ = std::max(issued_at, end_of(after));
    work();
    ends_.resize(ticket - first_ticket_ + 1);
    ends_.back() = std::exchange(running_, std::nullopt).value_or(0);
  };
}

void Timeline::occupy(Engine engine, double seconds) {
  double& free_at = engine_free_at_[static_cast<std::size_t>(engine)];
  free_at = std::max(free_at, device_time()) + calls::gap + seconds;
  (running_ ? *running_ : backlog_) = free_at;
}

std::function<void()> Timeline::with_copy(std::function<void()> work, const Copy& copy) {
  const bool is_within_device = copy.to_device && copy.from_device;
  const double rate = is_within_device   ? model::hopper::dram_bytes_per_second / 2
                      : copy.is_pageable ? calls::pageable_bytes_per_second
                                         : calls::pinned_bytes_per_second;
  const Engine engine = is_within_device ? Engine::kernels
                        : copy.to_device ? Engine::uploads
                                         : Engine::downloads;
  return [this, work = std::move(work), engine, copy, seconds = static_cast<double>(copy.bytes) / rate] {
    work();
    estimate_.copying_seconds += seconds;
    occupy(engine, seconds);
    // The host itself moves pageable memory.
    if (copy.is_pageable) added_time_ += std::max(0.0, device_time() - host_time());
  };
}

std::function<void()> Timeline::with_fill(std::function<void()> work, std::size_t bytes) {
  return [this, work = std::move(work),
          seconds = static_cast<double>(bytes) / model::hopper::dram_bytes_per_second] {
    work();
    estimate_.copying_seconds += seconds;
    occupy(Engine::kernels, seconds);
  };
}

void Timeline::wait_for(const Milestone& milestone) {
  const double end = end_of(milestone.progress);
  if (end <= host_time()) return;
  added_time_ += end - host_time() + calls::waking;
  estimate_.launching_seconds += calls::waking;
}

void Timeline::start_afresh() {
  added_time_ = origin_ = std::max(host_time(), std::ranges::max(engine_free_at_));
  estimate_ = {};
}

double Timeline::end() const {
  const double last = std::ranges::max(engine_free_at_);
  return (last > host_time() ? last + calls::waking : host_time()) + calls::event - origin_;
}

}  // namespace cugrade::device
