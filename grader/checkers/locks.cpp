#include "checkers/locks.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/execute/access.hpp"

namespace cugrade::emulator {

std::uint64_t value_before(const MemoryAccess& atomic, unsigned lane) {
  const Warp& warp = *atomic.actor.state;
  const Slot result = atomic.actor.code->slots[0];
  return atomic.size == 8 ? warp.row<std::uint64_t>(result)[lane] : warp.row<std::uint32_t>(result)[lane];
}

std::uint64_t value_after(const MemoryAccess& atomic, unsigned lane) {
  const std::span<std::byte> memory = reach(*atomic.actor.state, atomic.space, atomic.addresses[lane], lane);
  std::uint64_t value = 0;
  std::memcpy(&value, memory.data(), std::min<std::size_t>(atomic.size, sizeof value));
  return value;
}

Locks::Word Locks::word_of(const MemoryAccess& access, unsigned lane) {
  return {access.addresses[lane], access.space == Space::shared ? access.actor.block + 1 : 0};
}

void Locks::launch_ended() {
  holds_.clear();
  holders_.clear();
  touches_.clear();
}

void Locks::block_ended(std::uint64_t block) {
  holders_.erase(holders_.lower_bound(block * warp_size), holders_.lower_bound((block + 1) * warp_size));
}

void Locks::raise(const Holder& holder, Fence fence) {
  for (const unsigned lane : each_lane(holder.lanes)) {
    Hold& hold = holds_[holder.holds[lane]];
    hold.fence = std::max(hold.fence, fence);
  }
}

void Locks::fenced(const Actor& actor, Scope scope) {
  if (const auto holder = holders_.find(key_of(actor)); holder != holders_.end())
    raise(holder->second, scope == Scope::block ? Fence::block : Fence::device);
}

void Locks::barrier_completed(std::uint64_t block) {
  for (auto holder = holders_.lower_bound(block * warp_size);
       holder != holders_.end() && holder->first / warp_size == block; ++holder) {
    raise(holder->second, Fence::block);
  }
}

void Locks::accessed(const MemoryAccess& access, const Visit& visit, Lanes lanes) {
  if (const auto found = holders_.find(key_of(access.actor)); found != holders_.end()) {
    Holder& holder = found->second;
    lanes &= ~use(holder, access, visit, lanes & holder.lanes);
    if (holder.lanes == 0) holders_.erase(found);
  }
  if (may_take_a_lock(access)) take(access, lanes);
  if (access.ordering == Ordering::acquire || access.ordering == Ordering::acquire_release)
    fenced(access.actor, access.scope);
}

void Locks::take(const MemoryAccess& access, Lanes lanes) {
  for (const unsigned lane : each_lane(lanes)) {
    const std::uint64_t before = value_before(access, lane);
    if (before == value_after(access, lane) || holds_.size() >= most_holds) continue;
    Holder& holder = holders_[key_of(access.actor)];
    holder.lanes |= lane_bit(lane);
    holder.holds[lane] = holds_.size();
    holds_.push_back({word_of(access, lane), before});
  }
}

Lanes Locks::use(Holder& holder, const MemoryAccess& access, const Visit& visit, Lanes lanes) {
  const bool is_data = access.ordering <= Ordering::is_volatile && !access.actor.in_library;
  Lanes released = 0;
  for (const unsigned lane : each_lane(lanes)) {
    Hold& hold = holds_[holder.holds[lane]];
    if (word_of(access, lane) != hold.lock) {
      if (is_data && hold.accesses++ < most_accesses_in_a_hold)
        touch(access, {visit, lane, holder.holds[lane], hold.fence});
    } else if (access.kind != AccessKind::load) {
      const bool is_store = access.kind == AccessKind::store;
      hold.was_released = (is_store ? access.stored(lane) : value_after(access, lane)) == hold.free_value;
      holder.lanes &= ~lane_bit(lane);
      if (hold.was_released) released |= lane_bit(lane);
    }
  }
  return released;
}

void Locks::touch(const MemoryAccess& access, const Touch& now) {
  const bool writes = access.kind == AccessKind::store;
  Touch later = now;
  later.visit.role = writes ? Role::write : Role::read;
  Touches& touches = touches_[word_of(access, now.lane)];
  for (const Touch* earlier : {&touches.write, &touches.read}) {
    if (earlier->visit.code == nullptr || (!writes && earlier == &touches.read)) continue;
    if (!lacks_a_fence(*earlier, later)) continue;
    judge_.add({.space = access.space,
                .address = access.addresses[now.lane],
                .earlier = earlier->visit,
                .earlier_lane = earlier->lane,
                .later = later.visit,
                .later_lane = now.lane,
                .is_under_a_lock = true});
  }
  (writes ? touches.write : touches.read) = later;
}

bool Locks::lacks_a_fence(const Touch& earlier, const Touch& later) {
  const Hold &first = holds_[earlier.hold], &second = holds_[later.hold];
  if (!first.was_released || first.lock != second.lock || first.free_value != second.free_value) return false;
  if (order_.has_met_since(earlier.visit, earlier.lane, later.visit, later.lane)) return false;
  const Fence needed = earlier.visit.block == later.visit.block ? Fence::block : Fence::device;
  return std::min(earlier.fence, later.fence) < needed ||
         !order_.is_before(earlier.visit, earlier.lane, later.visit, later.lane);
}

}  // namespace cugrade::emulator
