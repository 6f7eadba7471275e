#pragma once

// Call frames. Arguments and results are copied between the local bytes of the caller's frame and the
// callee's.

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

/// Gives a frame its registers and local memory. Ends the launch, at `site`, if they would be too large.
void furnish(Warp& warp, Frame& frame, const Instruction& site);

/// Tells the observers that `lanes` start the frame's function.
void report_entry(Warp& warp, Frame& frame, Lanes lanes);

/// These take a group that has reached the end of its block, and place its lanes wherever they go on.
void call_function(Warp& warp, const Group& group);
void leave_function(Warp& warp, const Group& group);

/// Takes exiting lanes off the call stack.
void abandon_frames(Warp& warp, const Group& group);

/// A lane's argument to a builtin.
std::uint64_t argument(const Warp& warp, const BasicBlock& call, unsigned index, unsigned lane);

/// Of the external functions that are KernelServices.
constexpr std::string_view service_prefix = "cugrade_";

/// Null if the driver supplies no function of this name.
Builtin builtin_named(std::string_view name);

}  // namespace cugrade::emulator
