#pragma once

#include <optional>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

/// One of the lanes, about to start this block, that is proven to loop for ever. Blocks must be running in
/// order. Registers, memory and counts are left as they were, and observers hear nothing.
std::optional<unsigned> lane_that_never_ends(Warp& warp, const BasicBlock& block, Lanes lanes);

}  // namespace cugrade::emulator
