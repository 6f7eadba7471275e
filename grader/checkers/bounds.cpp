#include "checkers/bounds.hpp"

#include <fmt/core.h>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {
namespace {

struct Wording {
  /// Follows "thread 3 wrote ".
  std::string what;
  const char* hint;
};

Wording stray_wording(const MemoryAccess& access, Address address, const std::optional<Buffer>& buffer,
                      Stray stray) {
  if (access.space == Space::local)
    return {"outside its local arrays", hint_for(Stray::beside_an_allocation)};
  if (!buffer && access.space == Space::global && stray == Stray::null_pointer)
    return {"through a null pointer", hint_for(stray)};
  if (!buffer) return {"far outside every array", hint_for(Stray::wild)};
  const std::uint32_t element_size = access.size / access.elements;
  // A vector may begin inside its array.
  while (address - buffer->address < buffer->size &&
         address - buffer->address + element_size <= buffer->size) {
    address += element_size;
  }
  const char* hint =
      address < buffer->address ? "The index is negative. Treat the first elements separately."
      : buffer->description.starts_with("extern")
          ? "The launch's third parameter gives this array's size, in bytes. Check it, and the index."
      : access.space == Space::shared
          ? "A shared array belongs to one block: index it by threadIdx, and size it for the block."
          : "Compare the index with the array's length before using it, and allocate in bytes: "
            "the length times sizeof(element).";
  return {buffer->element_at(address, element_size), hint};
}

Wording wording_of(FindingKind kind, const MemoryAccess& access, Address address,
                   const std::optional<Buffer>& buffer, Stray stray) {
  if (kind == FindingKind::host_pointer) return {"through a pointer to host memory", hint_for(stray)};
  if (kind == FindingKind::use_after_free) {
    return {buffer->element_at(address, access.size / access.elements) + ", which had been freed",
            hint_for(stray)};
  }
  if (kind == FindingKind::misaligned) {
    return {fmt::format("{0} bytes at {1}, and that address is no multiple of {0}", access.size,
                        buffer ? buffer->element_at(address, 1) : "a place in its local memory"),
            "Before casting a pointer to a wider type, make sure that its offset is a multiple of that "
            "type's size."};
  }
  return stray_wording(access, address, buffer, stray);
}

}  // namespace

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
  const std::optional<Buffer> buffer = casebook_.buffer_near(access.space, address);
  const Wording wording = wording_of(kind, access, address, buffer, memory_.classify(address));
  casebook_.add({.kind = kind,
                 .where = *access.actor.line,
                 .message = fmt::format("{} {} {}.", casebook_.name_of(thread), past_tense_of(access.kind),
                                        wording.what),
                 .hint = wording.hint},
                buffer ? buffer->allocation_tag : 0);
}

}  // namespace cugrade::emulator
