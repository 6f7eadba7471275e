#pragma once

// What a warp-wide operation does, once its lanes have all come.
//
// Slots: the result, the predicate result, the member mask, a value, and a shuffle's lane and clamp.
// The value is a predicate for a vote, wide for a match and narrow for a shuffle or a reduction.

#include <span>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

extern const Handlers meeting_handlers;

/// For lanes that need no others.
inline void meet_alone(Warp& warp, const Instruction& instruction, Lanes lanes) {
  if (warp.is_observed || static_cast<WarpFunction>(instruction.variant) != WarpFunction::sync)
    warp.run_at_its_level(meeting_handlers, instruction, lanes);
}

/// For lanes that have come by several instructions.
void meet(Warp& warp, std::span<const Group> parts);

}  // namespace cugrade::emulator
