#pragma once

#include "debugging/atlas.hpp"
#include "debugging/walkthrough.hpp"

namespace cugrade::debugging {

/// One for each of the block's first stretches between barriers. Each shows the same corner of an array.
std::vector<Frame> frames_of(const trail::BlockOfLaunch& block, Replays& replays, const Atlas& atlas);

}  // namespace cugrade::debugging
