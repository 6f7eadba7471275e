#pragma once

// Shortens one warp's long loops.
//
// It watches a loop's first iterations. If the two sides of the comparison that ends the loop draw together
// evenly, that tells how many are left. A window of iterations then counts for most of them, and the loop's
// counters and pointers are moved on to where those would have left them. Whatever else the loop computes is
// wrong afterwards.

#include <array>
#include <cstdint>
#include <vector>

#include "emulator/execute/warp.hpp"
#include "model/machine_code.hpp"

namespace cugrade::model {

class LoopSkipper {
 public:
  void start_warp(bool may_skip);

  /// Before the first instruction of each basic block.
  void enter(const Step& step, emulator::Warp& warp, emulator::Lanes lanes);
  /// Before a step that `ends_loop`.
  void compare(const Step& step, const emulator::Warp& warp, emulator::Lanes lanes);
  /// Before a block's last instruction. Ends a wait for blocks that are not being run.
  void leave(const emulator::BasicBlock& block, emulator::Warp& warp) const;

  /// How many executions the present one stands for.
  double weight() const { return depth_ == 0 ? 1 : loops_[depth_ - 1].weight; }
  /// Of the innermost loop.
  std::uint64_t iteration() const { return depth_ == 0 ? 0 : loops_[depth_ - 1].all_iterations; }

 private:
  using Values = std::array<std::uint64_t, emulator::warp_size>;

  struct Gap {
    Values last{};
    /// The iterations until it closes, as last foreseen; 0 if it does not seem to.
    std::uint64_t left = 0;
    bool closes_evenly = false;
  };

  struct Progress {
    const Loop* loop = nullptr;
    std::uint32_t call_depth = 0;
    std::uint64_t all_iterations = 0;
    /// Since it was last watched afresh, with these lanes.
    std::uint64_t iteration = 0;
    emulator::Lanes lanes = 0;
    double outer_weight = 1;
    double weight = 1;
    std::uint64_t to_skip = 0;
    /// By comparison.
    std::vector<Gap> gaps;
    /// By counter.
    std::vector<Values> values, strides;
  };

  void begin_iteration(Progress& progress, emulator::Warp& warp, emulator::Lanes lanes) const;
  static void watch_counters(Progress& progress, const emulator::Warp& warp);
  static void skip(const Progress& progress, emulator::Warp& warp, emulator::Lanes lanes);

  /// The first `depth_` are those that the warp is in, outermost first.
  std::vector<Progress> loops_;
  std::size_t depth_ = 0;
  bool may_skip_ = true;
};

}  // namespace cugrade::model
