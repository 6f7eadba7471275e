#include "emulator/execute/synchronise.hpp"

#include <algorithm>

#include "emulator/execute/lanewise.hpp"
#include "emulator/execute/meeting.hpp"

namespace cugrade::emulator {
namespace {

using State = Group::State;

/// An operand that is the same in all of a group's lanes.
u32 uniform_operand(Warp& warp, const Group& group, unsigned slot) {
  warp.enter(group.frame);
  return warp.row<u32>(group.block->last.slots[slot])[first_lane(group.lanes)];
}

unsigned barrier_of(Warp& warp, const Group& group) {
  return uniform_operand(warp, group, 2) % barrier_count;
}

BarrierKind kind_of(const BasicBlock& block) { return static_cast<BarrierKind>(block.last.variant); }

[[gnu::noinline]] void give_barrier_result(Warp& warp, const Group& group, const Barrier& barrier) {
  warp.enter(group.frame);
  const Instruction& last = group.block->last;
  const auto kind = static_cast<BarrierKind>(last.variant);
  if (kind == BarrierKind::count)
    return write_row(warp.row<u32>(last.slots[0]), group.lanes,
                     [&](unsigned) { return barrier.true_predicates; });
  const bool result = barrier.true_predicates >= (kind == BarrierKind::all ? barrier.threads : 1);
  write_predicate(warp.predicate(last.slots[1]), result ? all_lanes : 0, group.lanes);
}

inline void leave_barrier(Warp& warp, const Barrier& barrier) {
  for (Group& group : warp.groups) {
    if (kind_of(*group.block) > BarrierKind::arrive) give_barrier_result(warp, group, barrier);
    group.block = &group.frame->function->blocks[group.block->next];
    // Resting lets the block's warps leave in order.
    group.state = State::resting;
  }
}

[[gnu::noinline]] void complete_barrier(Run& run, ThreadBlock& block, unsigned number) {
  Barrier& barrier = block.barriers[number];
  for (Observer* observer : run.observers) observer->barrier_completed(block.index);
  for (const unsigned index : each_lane(barrier.waiting_warps)) leave_barrier(*block.warps[index], barrier);
  barrier = {};
  block.barriers_in_use &= ~(1U << number);
}

inline void complete_barrier_if_full(Run& run, ThreadBlock& block, unsigned number) {
  const Barrier& barrier = block.barriers[number];
  const bool is_full = barrier.expected_warps == 0
                           ? (block.live_warps & ~barrier.arrived_warps) == 0
                           : static_cast<u32>(std::popcount(barrier.arrived_warps)) >= barrier.expected_warps;
  if (is_full) complete_barrier(run, block, number);
}

[[gnu::noinline]] void count_predicates(Warp& warp, Barrier& barrier) {
  for (const Group& group : warp.groups) {
    if (kind_of(*group.block) <= BarrierKind::arrive) continue;
    warp.enter(group.frame);
    barrier.threads += std::popcount(group.lanes);
    barrier.true_predicates += std::popcount(warp.predicate(group.block->last.slots[4]) & group.lanes);
  }
}

/// All of the warp's groups are at one barrier. The first of them is in the present frame.
[[gnu::always_inline]] inline void arrive(Warp& warp, const BasicBlock& first, unsigned lane) {
  const unsigned number = warp.row<u32>(first.last.slots[2])[lane] % barrier_count;
  ThreadBlock& block = *warp.block;
  Barrier& barrier = block.barriers[number];
  const u32 own_bit = 1U << warp.index;
  block.barriers_in_use |= 1U << number;
  barrier.arrived_warps |= own_bit;
  barrier.expected_warps = (warp.row<u32>(first.last.slots[3])[lane] + warp_size - 1) / warp_size;
  if (kind_of(first) > BarrierKind::arrive || warp.groups.size() > 1) count_predicates(warp, barrier);
  if (kind_of(first) == BarrierKind::arrive) {
    leave_barrier(warp, barrier);
  } else {
    barrier.waiting_warps |= own_bit;
  }
  complete_barrier_if_full(*warp.run, block, number);
}

/// A warp arrives once all of its live lanes are at the same barrier, by whichever instructions.
[[gnu::noinline]] void arrive_if_whole(Warp& warp) {
  const auto is_at_barrier = [](const Group& group) { return group.state == State::at_barrier; };
  if (warp.groups.empty() || !std::all_of(warp.groups.begin(), warp.groups.end(), is_at_barrier)) return;
  const Group& first = warp.groups.front();
  const unsigned number = barrier_of(warp, first);
  for (const Group& group : warp.groups) {
    if (barrier_of(warp, group) != number) return;
  }
  warp.enter(first.frame);
  arrive(warp, *first.block, first_lane(first.lanes));
}

WarpFunction function_of(const Group& group) { return static_cast<WarpFunction>(group.block->last.variant); }

/// The lanes that wait at this kind of operation with this member mask.
Lanes waiting_with(Warp& warp, WarpFunction function, Lanes members) {
  Lanes lanes = 0;
  for (const Group& group : warp.groups) {
    if (group.state != State::at_warp_operation || function_of(group) != function) continue;
    warp.enter(group.frame);
    const u32* masks = warp.row<u32>(group.block->last.slots[2]);
    for (const unsigned lane : each_lane(group.lanes)) lanes |= Lanes{masks[lane] == members} << lane;
  }
  return lanes;
}

/// Some lanes that have all their live members with them; 0 if there are none.
Lanes complete_party(Warp& warp) {
  for (const Group& group : warp.groups) {
    for (Lanes rest = group.state == State::at_warp_operation ? group.lanes : 0; rest != 0;) {
      const Lanes members = uniform_operand(warp, {rest, group.state, group.frame, group.block}, 2);
      const Lanes party = waiting_with(warp, function_of(group), members);
      if ((members & warp.live & ~party) == 0) return party;
      rest &= ~party;
    }
  }
  return 0;
}

void hold_complete_meetings(Warp& warp) {
  while (const Lanes party = complete_party(warp)) {
    std::vector<Group> parts;
    for (Group& group : warp.groups) {
      if ((group.lanes & party) != 0)
        parts.push_back({group.lanes & party, group.state, group.frame, group.block});
      group.lanes &= ~party;
    }
    std::erase_if(warp.groups, [](const Group& group) { return group.lanes == 0; });
    meet(warp, parts);
    for (const Group& part : parts) place(warp, moved_on(part, part.lanes));
  }
}

}  // namespace

void reach_barrier(Warp& warp, Lanes lanes, const BasicBlock& block) {
  if (warp.is_observed) {
    for (Observer* observer : warp.run->observers) observer->barrier_reached(warp.actor(block.last, lanes));
  }
  warp.add_group(lanes, State::at_barrier, warp.frame, &block);
  lanes == warp.live ? arrive(warp, block, first_lane(lanes)) : arrive_if_whole(warp);
}

void reach_warp_operation(Warp& warp, const Group& group) {
  const u32* masks = warp.row<u32>(group.block->last.slots[2]);
  Lanes wanted = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    wanted |= masks[lane] & -u32{has_lane<u32>(group.lanes, lane)};
  if ((wanted & warp.live & ~group.lanes) == 0) {
    meet_alone(warp, group.block->last, group.lanes);
    return place(warp, moved_on(group, group.lanes));
  }
  warp.add_group(group.lanes, State::at_warp_operation, group.frame, group.block);
  hold_complete_meetings(warp);
}

void release_after_exit(Warp& warp) {
  if (warp.live != 0) {
    hold_complete_meetings(warp);
    arrive_if_whole(warp);
    return;
  }
  ThreadBlock& block = *warp.block;
  block.live_warps &= ~(1U << warp.index);
  for (const unsigned number : each_lane(block.barriers_in_use))
    complete_barrier_if_full(*warp.run, block, number);
}

}  // namespace cugrade::emulator
