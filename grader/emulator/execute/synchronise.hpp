#pragma once

// Barriers and warp-wide operations. Exited threads hold up neither, so every exit has them looked at again.

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

/// Adds a group to its warp, joining it to one that can run from the same place.
void place(Warp& warp, const Group& group);

/// Where a group goes on from the end of its block.
inline Group moved_on(const Group& group, Lanes lanes, Group::State state = Group::State::ready) {
  return {lanes, state, group.frame, &group.frame->function->blocks[group.block->next]};
}

/// Slots: the result, the predicate result, the barrier, the thread count (0 for all) and a predicate.
void reach_barrier(Warp& warp, Group group);

/// Slots: the result, the predicate result, the member mask, a value, and a shuffle's lane and clamp.
/// The value is a predicate for a vote, wide for a match and narrow for a shuffle or a reduction.
void reach_warp_operation(Warp& warp, Group group);

/// Releases whatever was waiting only for lanes of this warp that have now exited.
void release_after_exit(Warp& warp);

}  // namespace cugrade::emulator
