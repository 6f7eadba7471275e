#pragma once

#include <deque>

#include "emulator/execute/program.hpp"

namespace cugrade::emulator {

/// Bytes that have been read from global memory, and are on their way to shared memory.
struct PendingCopy {
  enum class Kind : std::uint8_t {
    /// It lands when its thread waits for its group, or with a later arrival.
    grouped,
    /// One lane's. It lands when a thread waits at its barrier.
    bulk,
    /// No bytes, but an arrival at the barrier once its lanes' earlier copies have landed.
    arrival,
  };

  Kind kind = Kind::grouped;
  /// Its `lanes` are those that have yet to land.
  Actor issuer;
  std::uint32_t bytes_per_lane = 0;
  Address barrier = 0;
  std::array<Address, warp_size> targets{};
  /// By lane, how many groups it had committed before.
  std::array<std::uint32_t, warp_size> groups{};
  /// Lane after lane.
  std::vector<std::uint32_t> words;

  /// The index of a lane's first word.
  std::size_t start_of(unsigned lane) const { return kind == Kind::bulk ? 0 : lane * bytes_per_lane / 4; }
};

/// One warp's, oldest first. It can outlast the warp.
struct CopyQueue {
  std::deque<PendingCopy> copies;
  std::size_t bytes = 0;
  std::array<std::uint32_t, warp_size> committed_groups{};
};

}  // namespace cugrade::emulator
