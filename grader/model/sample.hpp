#pragma once

// What a few blocks have shown of a launch, scaled up to all of its blocks.

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "emulator/launch.hpp"
#include "model/demand.hpp"

namespace cugrade::model {

struct LaunchShape {
  std::uint64_t blocks = 0;
  std::uint32_t threads = 0;
  std::uint32_t registers = 0;
  std::uint64_t shared_bytes = 0;

  std::uint32_t warps() const { return (threads + 31) / 32; }
  protocol::Occupancy occupancy() const;
};

/// What a launch does with one allocation.
struct BufferUse {
  emulator::Address lowest = UINT64_MAX;
  emulator::Address end = 0;
  /// By the lanes.
  double bytes_asked_for = 0;
  // From and to L2.
  double bytes_read = 0;
  double bytes_written = 0;
  /// What DRAM would move again, unless blocks share this data and so keep it in L2.
  double bytes_refetched = 0;

  double span() const { return static_cast<double>(end - lowest); }
};

constexpr std::size_t line_remedy_count = static_cast<std::size_t>(Remedy::load_ahead) + 1;

struct LineSample {
  protocol::LineProfile counts;
  /// Under `latency` are the cycles of its loads that miss L1, which rank the lines that make warps wait.
  Demand demand;
  /// By Remedy, the part of the demand that would go.
  std::array<Demand, line_remedy_count> savings{};
  /// The cost beyond the least, of the two accesses in `counts`.
  int most_global_waste = -1;
  int most_shared_waste = -1;

  Demand& saving(Remedy remedy) { return savings[static_cast<std::size_t>(remedy)]; }
};

struct Sample {
  LaunchShape shape;
  std::map<const SourceLine*, LineSample> lines;
  /// By the allocation's address.
  std::map<emulator::Address, BufferUse> buffers;
  /// Of the average block: its slowest warp from barrier to barrier, and that with the block's own queueing.
  Times waiting;
  Times alone;
  /// Of the slowest block that was seen.
  Times longest;
  /// For how long the busiest unit of L2 does atomics, and which line asks it most.
  double contended_cycles = 0;
  const SourceLine* contended_line = nullptr;
  double flops = 0;
  /// As the emulator counts them: those of the whole launch, and those that were run.
  double warp_instructions = 0;
  std::uint64_t instructions_sampled = 0;
  /// `budget_spent` if a block was too long, and then the sample lacks its end.
  emulator::Ending ending = emulator::Ending::finished;
};

}  // namespace cugrade::model
