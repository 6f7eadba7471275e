#pragma once

// What the sampled blocks' requests to memory cost.
//
// The emulator runs a block's warps in turn, where a card runs them side by side. So a line that another warp
// of the block has read counts as a hit in L1. One that the same warp has read hits only if all the resident
// warps, doing likewise, would not have pushed it out since.

#include <map>
#include <unordered_map>
#include <vector>

#include "model/machine_code.hpp"
#include "model/request.hpp"
#include "model/sample.hpp"

namespace cugrade::model {

class Traffic {
 public:
  struct Served {
    Demand demand;
    Times latency;
    /// ptxas has made it a part of a wider access.
    bool is_merged = false;
  };

  Traffic(const emulator::Kernel& kernel, const emulator::Launch& launch, const emulator::Memory& memory,
          Sample& sample);

  /// The block stands for `weight` of the grid's.
  void start_block(double weight);
  /// Counts it for `line`. `repeats` is how often the block makes it.
  Served serve(const emulator::MemoryAccess& access, const Step& step, double repeats, LineSample& line);
  /// Tells the sample of the stretch of memory that gets most atomics.
  void find_contention() const;

 private:
  /// A request, and where it is counted.
  struct Visit {
    const emulator::MemoryAccess& access;
    const Step& step;
    Request request;
    double weight = 0;
    LineSample& line;
  };

  struct CachedLine {
    std::uint64_t number = 0;
    std::uint32_t block = 0;
    std::uint16_t warp = 0;
    std::uint16_t sectors = 0;
    /// How many lines that warp had reached by then.
    std::uint64_t moment = 0;
  };

  /// For one line of a request.
  struct Lookup {
    unsigned missing_sectors = 0;
    /// DRAM sends two sectors at once, so the others are in L2 by now.
    bool goes_to_dram = false;
    // The chances that it has been pushed out since the warp last reached it.
    double left_l1 = 0;
    double left_l2 = 0;
  };

  struct Stretch {
    /// In all blocks, if they are like the sampled ones; and in the busiest.
    double cycles = 0;
    double cycles_in_a_block = 0;
    std::uint32_t first_block = 0;
    bool is_shared_by_blocks = false;
    const SourceLine* line = nullptr;
  };

  Served serve_shared(Visit visit);
  Served serve_shared_atomic(const Visit& visit) const;
  Served serve_local(Visit visit);
  Served serve_global(const Visit& visit);
  Served load(const Visit& visit, const Lines& lines, BufferUse& buffer);
  Served store(const Visit& visit, const Lines& lines, BufferUse& buffer);
  Served update(const Visit& visit, const Lines& lines, BufferUse& buffer);
  Lookup look_up(const Lines::Line& line, const Visit& visit);
  std::uint32_t merged_bytes(const Visit& visit);
  void count(const Visit& visit, Turns cost) const;

  const emulator::Dim3 grid_;
  const emulator::Memory& memory_;
  Sample& sample_;
  /// What each line that a warp reaches takes of L1, and of L2, when all resident warps do likewise.
  double share_of_l1_ = 0;
  double share_of_l2_ = 0;
  std::uint32_t block_ = 0;
  double block_weight_ = 1;
  std::vector<CachedLine> l1_;
  std::array<std::uint64_t, 32> lines_reached_{};
  /// By instruction, the widest access that its addresses have always been aligned for.
  std::vector<std::uint8_t> widest_;
  std::unordered_map<std::uint64_t, Stretch> stretches_;
  BufferUse local_memory_;
};

}  // namespace cugrade::model
