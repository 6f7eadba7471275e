#pragma once

// Barriers and warp-wide operations. Exited threads hold up neither, so every exit has them looked at again.

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

/// Adds a group to its warp, joining it to one that can run from the same place.
[[gnu::always_inline]] inline void place(Warp& warp, const Group& group) {
  if (group.lanes == 0) return;
  for (Group& other : warp.groups) {
    if (other.block == group.block && other.frame == group.frame && other.state <= Group::State::resting) {
      other.lanes |= group.lanes;
      other.state = group.state;
      return;
    }
  }
  warp.add_group(group.lanes, group.state, group.frame, group.block);
}

/// Where a group goes on from the end of its block.
inline Group moved_on(const Group& group, Lanes lanes, Group::State state = Group::State::ready) {
  return {lanes, state, group.frame, &group.frame->function->blocks[group.block->next]};
}

/// Slots: the result, the predicate result, the barrier, the thread count (0 for all) and a predicate.
/// The lanes are of the present frame.
[[gnu::noinline]] void reach_barrier(Warp& warp, Lanes lanes, const BasicBlock& block);

/// See meeting.hpp for the slots.
void reach_warp_operation(Warp& warp, const Group& group);

/// Releases whatever was waiting only for lanes of this warp that have now exited.
void release_after_exit(Warp& warp);

}  // namespace cugrade::emulator
