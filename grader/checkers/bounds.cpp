#include "checkers/bounds.hpp"

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

void BoundsChecker::launch_started(const Kernel& kernel, const Launch& launch) {
  shared_.clear();
  for (const auto& variable : kernel.shared_variables) shared_.push_back({variable.address, variable.size});
  shared_.push_back({kernel.dynamic_shared_address, launch.dynamic_shared_bytes});
  recent_[static_cast<std::size_t>(Space::shared)] = {};
  first_stray_.reset();
}

BoundsChecker::Range BoundsChecker::range_at(Space space, Address address) const {
  if (space == Space::shared) {
    for (const Range& range : shared_) {
      if (range.holds(address, 1)) return range;
    }
    return {};
  }
  const Allocation* allocation = memory_.find(address);
  return allocation == nullptr || allocation->freed ? Range{} : Range{allocation->address, allocation->size};
}

Lanes BoundsChecker::check_each_lane(const MemoryAccess& access) {
  Range& range = recent_for(access);
  Lanes sound = 0;
  for (const unsigned lane : each_lane(access.actor.lanes)) {
    const Address address = access.addresses[lane];
    const bool is_local = access.space == Space::local;
    if (!is_local && !range.holds(address, 1)) range = range_at(access.space, address);
    const bool is_inside = is_local ? access.is_on_stack(address) : range.holds(address, access.size);
    if (is_inside && (address & (access.size - 1)) == 0) sound |= lane_bit(lane);
  }
  if (sound != access.actor.lanes) report(access, first_lane(access.actor.lanes & ~sound));
  return sound;
}

FindingKind BoundsChecker::fault_at(const MemoryAccess& access, Address address) const {
  const bool is_inside =
      access.space == Space::local ? access.is_on_stack(address) : range_at(access.space, address).size != 0;
  if (is_inside && address % access.size != 0) return FindingKind::misaligned;
  if (access.space != Space::global) return FindingKind::out_of_bounds;
  const Stray stray = memory_.classify(address);
  if (stray == Stray::freed) return FindingKind::use_after_free;
  return stray == Stray::host_pointer ? FindingKind::host_pointer : FindingKind::out_of_bounds;
}

void BoundsChecker::report(const MemoryAccess& access, unsigned lane) {
  const Address address = access.addresses[lane];
  const FindingKind kind = fault_at(access, address);
  if (!casebook_.is_first(kind, access.actor.line)) return;
  const Thread thread = thread_of(access.actor, lane);
  // A thread that lacks its guard strays on every line that it runs.
  if (kind == FindingKind::out_of_bounds && std::exchange(first_stray_, thread) == thread) return;
  const std::uint32_t element_size = kind == FindingKind::misaligned ? 1 : access.size / access.elements;
  auto [element, tag] = casebook_.locate(access.space, address, element_size);
  // A vector may begin inside its array.
  while (kind == FindingKind::out_of_bounds && element.offset >= 0 &&
         static_cast<std::uint64_t>(element.offset) + element_size <= element.buffer.size) {
    element.offset += element_size;
  }
  const bool is_null = access.space == Space::global && memory_.classify(address) == Stray::null_pointer;
  casebook_.add(
      {kind, *access.actor.line,
       fact::BadAccess{casebook_.identify(thread), access_of(access.kind), access.size, element,
                       is_null ? fact::BadAccess::Suspect::null_pointer : fact::BadAccess::Suspect::index}},
      tag);
}

}  // namespace cugrade::emulator
