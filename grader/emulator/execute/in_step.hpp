#pragma once

// Runs warps as if they were one wide warp: of all their groups, those earliest in the code go through their
// basic block together, an instruction at a time. Observers hear of no single instruction, so this suits the
// counters but not the checkers of safety.

#include <span>
#include <vector>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

class Lockstep {
 public:
  /// False if every lane is waiting.
  bool take_a_step(std::span<Warp* const> warps);

 private:
  struct Runner {
    Warp* warp = nullptr;
    Group group;
  };

  void take_earliest(std::span<Warp* const> warps);

  std::vector<Runner> earliest_;
};

}  // namespace cugrade::emulator
