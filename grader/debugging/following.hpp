#pragma once

// Which thread, block and launch to look at: those that were asked for, or else the likeliest.

#include "debugging/histories.hpp"
#include "debugging/walk.hpp"

namespace cugrade::debugging {

struct Suspect {
  trail::BlockOfLaunch block;
  std::uint32_t thread = 0;
};

/// The thread that the first cause names, in the first launch of its kernel that has such a thread.
std::optional<Suspect> thread_at_fault(const Trial& trial, const trail::Trail& outline);

/// Adds the histories and frames that are wished for, or else how to ask for the suspect's history.
void follow(const Following& following, const Wishes& wishes, const std::optional<Suspect>& suspect,
            Walkthrough& walk);

}  // namespace cugrade::debugging
