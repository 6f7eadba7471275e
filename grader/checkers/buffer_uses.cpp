#include "checkers/buffer_uses.hpp"

#include <algorithm>
#include <bit>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

void BufferUses::work_started(const Memory& memory, const StreamWork& work) {
  // Most of so many are freed, and forgetting can only hide a fault.
  constexpr std::size_t most_uses = 1 << 16;
  if (uses_.size() > most_uses) uses_.clear();
  memory_ = &memory;
  work_ = &work;
  recent_ = {};
  next_recent_ = 0;
}

[[gnu::noinline]] BufferUse& BufferUses::use_by_this_work(std::uint64_t serial) {
  BufferUse& use = uses_[serial];
  if (use.users.empty() || use.users.back().work.number != work_->number) {
    std::erase_if(use.users, [&](const BufferUse::User& user) { return user.work.stream == work_->stream; });
    use.users.push_back({*work_});
  }
  return use;
}

void BufferUses::note_store(BufferUse& use, std::size_t reach) const {
  use.users.back().writes = true;
  use.last_reach = std::max(reach, use.last_writer == work_->number ? use.last_reach : 0);
  use.last_writer = work_->number;
  use.farthest_reach = std::max(use.farthest_reach, reach);
}

void BufferUses::take_over_from(std::span<const BufferUses* const> deputies) {
  std::vector<std::pair<std::uint64_t, const BufferUse*>> parts;
  for (const BufferUses* deputy : deputies) {
    for (const auto& [serial, part] : deputy->uses_) parts.emplace_back(serial, &part);
  }
  std::ranges::sort(parts, {}, [](const auto& part) { return part.second->last_block; });
  for (const auto& [serial, part] : parts) {
    BufferUse& use = use_by_this_work(serial);
    use.element_size = part->element_size;
    use.users.back().reads |= part->users.back().reads;
    if (part->users.back().writes) note_store(use, part->last_reach);
  }
}

const BufferUses::Recent* BufferUses::enter(Address address) {
  for (const Recent& recent : recent_) {
    if (address - recent.address < recent.size) return &recent;
  }
  const Allocation* allocation = memory_->find(address);
  if (allocation == nullptr) return nullptr;
  BufferUse& use = use_by_this_work(allocation->serial);
  return &(recent_[next_recent_++ % recent_.size()] = {allocation->address, allocation->size, &use});
}

void BufferUses::kernel_accessed(const MemoryAccess& access, Lanes lanes) {
  const Recent* buffer = enter(access.addresses[first_lane(lanes)]);
  if (buffer == nullptr) return;
  BufferUse& use = *buffer->use;
  use.element_size = access.size >> std::countr_zero(access.elements);
  use.last_block = access.actor.block;
  use.users.back().reads |= access.kind != AccessKind::store;
  if (access.kind == AccessKind::load) return;
  std::size_t reach = 0;
  // Lanes nearly always go in order, and to miss a farther one only hides a fault.
  for (const unsigned lane : {first_lane(lanes), static_cast<unsigned>(std::bit_width(lanes)) - 1}) {
    const std::size_t end = access.addresses[lane] + access.size - buffer->address;
    if (end <= buffer->size) reach = std::max(reach, end);
  }
  note_store(use, reach);
}

void BufferUses::transferred(Address address, bool writes) {
  const Recent* buffer = enter(address);
  if (buffer == nullptr) return;
  BufferUse::User& user = buffer->use->users.back();
  (writes ? user.writes : user.reads) = true;
}

const BufferUse* BufferUses::of(const Allocation& allocation) const {
  const auto found = uses_.find(allocation.serial);
  return found == uses_.end() ? nullptr : &found->second;
}

}  // namespace cugrade::emulator
