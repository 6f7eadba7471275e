#pragma once

// From a sample to the time of its launch. Blocks run in waves, as many at once as the multiprocessors hold.
// A wave takes at least as long as one block alone, and as the busiest part of the card.

#include <deque>

#include "model/sample.hpp"

namespace cugrade::model {

/// The ranges of memory that recent work has left in L2.
class Residents {
 public:
  double bytes_among(const BufferUse& use) const;
  void add(const std::map<emulator::Address, BufferUse>& buffers);
  void clear() { ranges_.clear(); }

 private:
  /// The latest first.
  std::deque<std::pair<emulator::Address, emulator::Address>> ranges_;
};

/// All that a launch's time follows from. A change is priced by altering a copy.
struct Load {
  LaunchShape shape;
  protocol::Occupancy occupancy;
  /// Of the whole launch, as if one multiprocessor did it all with its share of L2 and DRAM.
  Demand demand;
  /// Of the average block, alone: its waits, and the part of them that is for L2 and DRAM.
  double waiting = 0;
  double waiting_for_memory = 0;
  /// The share of a block's own work that does not overlap its waits.
  double exposed_share = 0;
  /// How much longer the slowest block takes than the average one.
  double imbalance = 1;
  double dram_bytes = 0;
  /// The part of `demand[Limit::dram]` that is for data which nothing asked for, or which had been in L2.
  double wasted_on_dram = 0;

  Load(const Sample& sample, const Residents& residents);

  double seconds() const;
  /// For each Limit, the cycles that the launch would take if it were the only one.
  Demand limits() const;

 private:
  std::uint64_t blocks_on_the_busiest() const;
  Demand demand_of_a_wave(std::uint64_t blocks) const;
  double block_alone() const;
  double wave(std::uint64_t blocks) const;
};

}  // namespace cugrade::model
