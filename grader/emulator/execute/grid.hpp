#pragma once

// The blocks of a launch, as one thread runs them. A block starts with nothing left over from another, so it
// makes no difference which thread runs it.

#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

class Grid {
 public:
  explicit Grid(Run& run);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid();

  std::uint64_t next_block() const { return next_block_; }
  void skip_to(std::uint64_t block);

  /// Runs blocks in order, until `end` is the next or the run has cost so much. It goes on while any waits.
  void run_until(std::uint64_t end, std::uint64_t cost = std::numeric_limits<std::uint64_t>::max());
  /// False if the block steps aside for others, after which the grid is of no more use.
  bool finishes_next_block();
  /// All blocks, for Schedule::blocks_in_step.
  void run_in_step();

 private:
  void start_next(ThreadBlock& block);
  Warp& new_warp();
  Warp& fresh_warp();
  Warp* start_warp(ThreadBlock& block, std::uint32_t index);
  void end(ThreadBlock& block);
  /// False if the block steps aside for others.
  bool finishes(ThreadBlock& block);
  /// Likewise. Several blocks never step aside.
  bool finish_in_step(std::span<ThreadBlock> blocks);

  Run& run_;
  std::uint32_t threads_;
  std::uint32_t warps_per_block_;
  std::size_t shared_bytes_ = 0;
  std::uint64_t next_block_ = 0;
  std::size_t open_blocks_ = 0;
  Dim3 next_coordinates_{0, 0, 0};
  std::unique_ptr<ThreadBlock> block_;
  std::vector<std::unique_ptr<Warp>> warps_;
  /// From blocks that have ended.
  std::vector<Warp*> spare_warps_;
};

}  // namespace cugrade::emulator
