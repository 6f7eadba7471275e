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

BoundsChecker::Range BoundsChecker::local_array_of(const MemoryAccess& access) const {
  const LocalRange array = flow_.study().arrays[access.actor.instruction].local;
  return {access.actor.state->frame->local_base + array.offset, array.size};
}

bool BoundsChecker::is_in_local_bounds(const MemoryAccess& access, Address address) const {
  const Range array = local_array_of(access);
  return array.size == 0 ? access.is_on_stack(address) : array.holds(address, access.size);
}

[[gnu::noinline]] Lanes BoundsChecker::check_each_lane(const MemoryAccess& access,
                                                       const Footprint& footprint) {
  const bool is_local = access.space == Space::local;
  if (is_local && local_array_of(access).holds(footprint.lowest(), footprint.extent()) &&
      footprint.is_aligned())
    return access.actor.lanes;
  Range& range = recent_for(access);
  Lanes sound = 0;
  for (const unsigned lane : each_lane(access.actor.lanes)) {
    const Address address = access.addresses[lane];
    if (!is_local && !range.holds(address, 1)) {
      if (const Range found = range_at(access.space, address); found.size != 0) range = found;
    }
    const bool is_inside = is_local ? is_in_local_bounds(access, address) : range.holds(address, access.size);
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
  // The host keeps nothing this near to device memory, but an index that is far below zero reaches it.
  constexpr Address longest_wild_step = Address{1} << 40;
  const bool is_hosts =
      stray == Stray::host_pointer && !Memory::is_device_address(address + longest_wild_step);
  return is_hosts ? FindingKind::host_pointer : FindingKind::out_of_bounds;
}

Location BoundsChecker::locate(const MemoryAccess& access, Address address, FindingKind kind) {
  Location location = casebook_.locate(access.space, address, access.size);
  fact::Element& element = location.element;
  // Far past one buffer, it has more likely run off the start of the next, if the instruction was just there.
  const std::int64_t past_the_end = element.offset - static_cast<std::int64_t>(element.buffer.size);
  if (const Range& recent = recent_for(access); past_the_end > static_cast<std::int64_t>(Memory::padding) &&
                                                recent.address - address < Address(past_the_end)) {
    location = casebook_.locate(access.space, recent.address, access.size);
    element.offset = static_cast<std::int64_t>(address - recent.address);
  }
  if (access.space == Space::global && !location.is_in_a_buffer())
    element = casebook_.reached_from_an_argument(address, access.size);
  element.is_in_bytes = access.elements > 1 || kind == FindingKind::misaligned;
  if (access.space == Space::local) {
    const Range array = local_array_of(access);
    element.buffer.size = array.size;
    element.offset = static_cast<std::int32_t>(address - array.address);
  }
  return location;
}

fact::BadAccess::Suspect BoundsChecker::suspect_for(const MemoryAccess& access, Address address,
                                                    FindingKind kind) const {
  using Suspect = fact::BadAccess::Suspect;
  if (kind == FindingKind::misaligned && moves_a_fragment(*access.actor.code)) return Suspect::fragment;
  if (access.space != Space::global) return Suspect::index;
  if (memory_.classify(address) == Stray::null_pointer)
    return flow_.study().calls_malloc ? Suspect::failed_malloc : Suspect::null_pointer;
  // Rows that are a pitch of elements apart end within that many times the buffer's size.
  const Allocation* near = memory_.nearest(address);
  if (kind == FindingKind::out_of_bounds && near != nullptr && near->pitch != 0 &&
      address - near->address < near->size * access.size) {
    return Suspect::pitch;
  }
  for (std::uint64_t width = 1; kind == FindingKind::out_of_bounds && near != nullptr && width < access.size;
       width *= 2) {
    const std::uint64_t length = near->size / width;
    if (access.elements == 1 && (address - near->address) / access.size < length &&
        casebook_.was_given(length))
      return Suspect::short_allocation;
  }
  const Instruction& code = *access.actor.code;
  const BasicBlock& block = flow_.block_of(code);
  const bool is_called = block.exit == Exit::call && block.call.callee == nullptr && code.result_count == 1 &&
                         block.last.slots[0] == code.slots[0];
  return kind == FindingKind::host_pointer && is_called ? Suspect::host_vtable : Suspect::index;
}

void BoundsChecker::report(const MemoryAccess& access, unsigned lane) {
  const Address address = access.addresses[lane];
  const FindingKind kind = fault_at(access, address);
  if (kind == FindingKind::out_of_bounds && access.kind == AccessKind::store)
    casebook_.note_stray_store_at(*access.actor.line);
  if (!casebook_.is_first(kind, access.actor.line)) return;
  const Thread thread = thread_of(access.actor, lane);
  // A thread that lacks its guard strays on every line that it runs.
  if (kind == FindingKind::out_of_bounds && std::exchange(first_stray_, thread) == thread) return;
  const auto [element, tag] = locate(access, address, kind);
  casebook_.add({kind, *access.actor.line,
                 fact::BadAccess{casebook_.identify(thread), access_of(access.kind), access.size, element,
                                 suspect_for(access, address, kind)}},
                tag);
}

}  // namespace cugrade::emulator
