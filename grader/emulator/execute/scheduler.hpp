#pragma once

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

/// Runs a warp until it ends, rests or must wait. False if all its lanes were waiting.
bool take_turn(Warp& warp);

// The parts of a warp's turn, for a schedule that interleaves warps.

/// Makes resting groups ready. False if all its lanes are waiting.
bool wake_groups(Warp& warp);
/// Removes it from the warp. It has no lanes if none is ready.
Group take_earliest_group(Warp& warp);
void start_basic_block(Warp& warp, const Group& group);
/// Places the group's lanes wherever they go on.
void end_basic_block(Warp& warp, const Group& group);

}  // namespace cugrade::emulator
