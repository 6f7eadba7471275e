#pragma once

// Asynchronous copies from global to shared memory. The source is read at once, and the bytes land as late as
// the PTX allows: when something waits for them. So a program that does not wait reads the old values.

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

/// A load that reads only so many bytes, and gives zeros for the rest. Slots: the words, the address, the
/// count.
void load_leading_bytes(Warp& warp, const Instruction& instruction, Lanes lanes);

/// Has the slots of a store of words.
void start_copy(Warp& warp, const Instruction& instruction, Lanes lanes);
/// Slots: the target, the source, the size and the barrier.
void start_bulk_copy(Warp& warp, const Instruction& instruction, Lanes lanes);

void commit_copies(Warp& warp, const Instruction& instruction, Lanes lanes);
/// Slots: how many of the latest groups may stay on their way.
void wait_for_copies(Warp& warp, const Instruction& instruction, Lanes lanes);

void arrive_after_copies(Warp& warp, const Instruction& instruction, Lanes lanes, Address barrier);
/// Lands all of the block's copies that a memory barrier is waiting for.
void land_copies_for(Warp& warp, Address barrier);

}  // namespace cugrade::emulator
