#pragma once

// Loads, stores and atomics. Their first source is a row of addresses: narrow in the shared, local and
// parameter spaces, wide in the others.

#include "emulator/execute/warp.hpp"
#include "emulator/ptx/lexer.hpp"

namespace cugrade::emulator {

/// In bytes per lane.
constexpr std::uint32_t widest_access = 16;

constexpr bool has_narrow_addresses(Space space) {
  return space == Space::shared || space == Space::local || space == Space::parameter;
}

/// An element narrower than 32 bits is zero-extended to fill its row.
Handlers load_handlers(Space space, Type element);
Handlers store_handlers(Space space, Type element);
/// Slots: the old value, the address, the operand and, for a comparison, the replacement. Null if there is
/// none.
Handler atomic_handler(AtomicOperation operation, Type type);

using Addresses = std::array<Address, warp_size>;

/// Splits a generic address into its space and its address there.
inline std::pair<Space, Address> resolved(Space space, Address address) {
  if (space != Space::generic) return {space, address};
  if (address - shared_window < window_size) return {Space::shared, address - shared_window};
  if (address - local_window < window_size) return {Space::local, address - local_window};
  if (address - parameter_window < window_size) return {Space::parameter, address - parameter_window};
  return {Space::global, address};
}

Addresses addresses_of(const Warp& warp, const Instruction& instruction);

/// Contiguous memory; in the local space its bytes are interleaved.
struct Region {
  Memory::Window window;
  bool is_local = false;
  /// Null unless it is global, and there is a journal.
  BufferView* view = nullptr;
};

RecentWindow find_window(Run& run, Address address);

inline Region region_at(Warp& warp, Space space_of_address, Address full_address, std::uint32_t instruction) {
  const auto [space, address] = resolved(space_of_address, full_address);
  const Address base = full_address - address;
  if (space == Space::shared) return {{base, warp.block->shared.size(), warp.block->shared.data()}};
  if (space == Space::local) {
    warp.has_used_local = true;
    return {{base, warp.local_limit(), warp.local.data()}, true};
  }
  Run& run = *warp.run;
  if (space == Space::parameter) return {{base, run.parameters.size(), run.parameters.data()}};
  RecentWindow& recent = run.recent_window(instruction);
  if (address - recent.window.address >= recent.window.size) [[unlikely]]
    recent = find_window(run, address);
  return {recent.window, false, recent.view};
}

/// For a handler that may read any of it, unknown to the journal.
Memory::Window window_to_read(Warp& warp, Address address);
/// A handler that goes by `reach` calls this first, or `require_legal`.
void note_in_journal(Warp& warp, Space space, Address address, std::size_t size, AccessKind kind);

/// Where a lane's byte is stored, and how many more follow it there. Null if the address is illegal.
std::span<std::byte> reach(Warp& warp, Space space, Address address, unsigned lane);

/// Ends the launch if the access is misaligned or illegal. Notes the first write to padding.
void require_legal(Warp& warp, const Instruction& instruction, const AccessForm& form, AccessKind kind,
                   Address address, unsigned lane);
void require_aligned(Warp& warp, const Instruction& instruction, const AccessForm& form, AccessKind kind,
                     Address address, unsigned lane);

inline void report_in_space(Warp& warp, const Instruction& instruction, Lanes lanes, Space space,
                            const Addresses& addresses, MemoryAccess& access) {
  if (lanes == 0 || space == Space::parameter) return;
  access.actor = warp.actor(instruction, lanes);
  access.space = space;
  access.addresses = addresses.data();
  for (Observer* observer : warp.run->observers) observer->accessed(access);
}

[[gnu::noinline]] void report_each_space(Warp& warp, const Instruction& instruction, Lanes lanes,
                                         const Addresses& generic, MemoryAccess& access);

/// Tells the observers. `access` needs only what the instruction cannot supply.
inline void report_access(Warp& warp, const Instruction& instruction, Lanes lanes, const Addresses& addresses,
                          MemoryAccess& access) {
  const AccessForm& form = instruction.access;
  access.ordering = form.ordering;
  access.scope = form.scope;
  access.size = form.size();
  access.elements = form.elements;
  if (form.space == Space::generic) return report_each_space(warp, instruction, lanes, addresses, access);
  report_in_space(warp, instruction, lanes, form.space, addresses, access);
}

}  // namespace cugrade::emulator
