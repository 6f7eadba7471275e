#pragma once

// Finds threads that skip a __syncthreads() and go on working.
//
// A thread that exits no longer holds a barrier, and `if (i >= n) return;` is everyday code. So a thread that
// is missing from a barrier is at fault only if it waits at another one, or has stored something in the code
// beyond it. Even that is only a note where the store could be an early exit's own, which the compiler has
// moved there. Any other exit before a barrier is a note too, which a rubric may charge for.

#include <vector>

#include "checkers/casebook.hpp"
#include "checkers/code_flow.hpp"
#include "checkers/per_block.hpp"

namespace cugrade::emulator {

class BarrierChecker {
 public:
  BarrierChecker(Casebook& casebook, CodeFlow& flow) : casebook_(casebook), flow_(flow) {}

  void follow(const BarrierChecker& chief) { reported_ = chief.reported_; }
  void block_started(std::uint64_t block);
  void block_ended(std::uint64_t block) { blocks_.close(block); }
  void launch_ended() { blocks_.close_all(); }

  void stored(const Actor& actor);
  void exited(const Actor& actor);
  void barrier_reached(const Actor& actor);
  void barrier_completed(std::uint64_t block);
  void warp_met(const WarpMeeting& meeting);
  void part_of_a_warp_moved_a_fragment(const Actor& actor);

 private:
  struct Deed {
    const Instruction* code = nullptr;
    const SourceLine* line = nullptr;
    std::uint32_t warp = 0;
    Lanes lanes = 0;
  };

  /// Since the block's last barrier.
  struct BlockState {
    std::array<std::vector<Deed>, 32> stores;
    std::vector<Deed> stores_of_exited;
    std::optional<Deed> first_arrival;
    /// Also at the barrier of a cooperative group that is the whole block.
    std::optional<Deed> first_waiting;
    std::optional<Deed> first_exit;

    void clear();
  };

  void judge_exits(std::uint64_t block, const BlockState& state);
  void report(std::uint64_t block, const Deed& waiting, const Deed& other,
              fact::MissedBarrier::Instead instead);

  Casebook& casebook_;
  CodeFlow& flow_;
  PerBlock<BlockState> blocks_;
  std::set<const SourceLine*> reported_;
};

}  // namespace cugrade::emulator
