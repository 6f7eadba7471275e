#include "emulator/execute/access.hpp"

#include <algorithm>

#include "emulator/execute/lanewise.hpp"
#include "emulator/parallel/journal.hpp"
#include "support/text.hpp"

namespace cugrade::emulator {
namespace {

[[noreturn]] void end_in_fault(Warp& warp, const Instruction& instruction, const AccessForm& form,
                               AccessKind kind, Address address, unsigned lane) {
  std::tie(warp.run->outcome.space, warp.run->outcome.address) = resolved(form.space, address);
  const std::string verb = kind == AccessKind::load    ? "a read"
                           : kind == AccessKind::store ? "a write"
                                                       : "an atomic update";
  end_launch(warp, instruction, lane,
             address % form.size() == 0 ? Ending::illegal_address : Ending::misaligned_address,
             verb + " of " + counted(form.size(), "byte"));
}

}  // namespace

Addresses addresses_of(const Warp& warp, const Instruction& instruction) {
  const Slot slot = instruction.slots[instruction.result_count];
  Addresses addresses;
  if (has_narrow_addresses(instruction.access.space)) {
    const u32* row = warp.row<u32>(slot);
    const u32 displacement = instruction.immediate;
#pragma GCC ivdep
    for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = row[lane] + displacement;
  } else {
    const u64 *row = warp.row<u64>(slot), displacement = instruction.immediate;
#pragma GCC ivdep
    for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = row[lane] + displacement;
  }
  return addresses;
}

RecentWindow find_window(Run& run, Address address) {
  if (run.journal == nullptr) return {run.memory.window(address)};
  BufferView& view = run.journal->view_at(address);
  return {view.buffer->window, &view};
}

Memory::Window window_to_read(Warp& warp, Address address) {
  const Region region = region_at(warp, Space::global, address, 0);
  if (region.view != nullptr && warp.run->journal->needs_marks(*region.view, Journal::Deed::read))
    throw NeedsOrder{};
  return region.window;
}

void note_in_journal(Warp& warp, Space space_of_address, Address full_address, std::size_t size,
                     AccessKind kind) {
  const auto [space, address] = resolved(space_of_address, full_address);
  if (space == Space::parameter && kind != AccessKind::load) warp.run->require_order();
  if (warp.run->journal == nullptr || has_narrow_addresses(space)) return;
  warp.run->journal->note(address, size,
                          kind == AccessKind::load ? Journal::Deed::read : Journal::Deed::write);
}

std::span<std::byte> reach(Warp& warp, Space space, Address address, unsigned lane) {
  const Region region = region_at(warp, space, address, 0);
  const Address offset = address - region.window.address;
  if (offset >= region.window.size) return {};
  if (region.is_local)
    return {region.window.bytes + local_offset(offset, lane), local_piece - offset % local_piece};
  return {region.window.bytes + offset, region.window.size - offset};
}

void require_aligned(Warp& warp, const Instruction& instruction, const AccessForm& form, AccessKind kind,
                     Address address, unsigned lane) {
  if (address % form.size() != 0) end_in_fault(warp, instruction, form, kind, address, lane);
}

void require_legal(Warp& warp, const Instruction& instruction, const AccessForm& form, AccessKind kind,
                   Address address, unsigned lane) {
  require_aligned(warp, instruction, form, kind, address, lane);
  note_in_journal(warp, form.space, address, form.size(), kind);
  for (std::size_t reached = 0; reached < form.size();) {
    const std::size_t more = reach(warp, form.space, address + reached, lane).size();
    if (more == 0) end_in_fault(warp, instruction, form, kind, address, lane);
    reached += more;
  }
  std::optional<StrayWrite>& stray = warp.run->outcome.first_stray_write;
  if (kind == AccessKind::load || stray) return;
  if (region_at(warp, form.space, address + form.size() - 1, 0).window.is_padding) {
    stray = {.where = *warp.line_of(instruction),
             .address = address,
             .size = form.size(),
             .block = warp.block->index,
             .thread = warp.index * warp_size + lane,
             .is_atomic = kind == AccessKind::atomic};
  }
}

void report_each_space(Warp& warp, const Instruction& instruction, Lanes lanes, const Addresses& generic,
                       MemoryAccess& access) {
  Addresses in_space{};
  std::array<Lanes, static_cast<std::size_t>(Space::generic)> parts{};
  for (const unsigned lane : each_lane(lanes)) {
    const auto [space, address] = resolved(Space::generic, generic[lane]);
    in_space[lane] = address;
    parts[static_cast<std::size_t>(space)] |= lane_bit(lane);
  }
  for (std::size_t space = 0; space < parts.size(); ++space)
    report_in_space(warp, instruction, parts[space], static_cast<Space>(space), in_space, access);
  // They were ours, and end here.
  access.addresses = nullptr;
}

std::uint64_t MemoryAccess::stored(unsigned lane, unsigned element) const {
  const unsigned bits = size / elements * 8;
  if (bits == 64) return static_cast<const u64*>(rows[element])[lane];
  return static_cast<const u32*>(rows[element])[lane] & ((u64{1} << bits) - 1);
}

bool MemoryAccess::is_on_stack(Address address) const {
  const Frame* holder = actor.state->frame;
  while (holder != nullptr && address < holder->local_base) holder = holder->caller;
  return holder != nullptr && address - holder->local_base + size <= holder->function->end_of_variables;
}

}  // namespace cugrade::emulator
