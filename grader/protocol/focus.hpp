#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

namespace cugrade::protocol {

/// Some bytes of global memory, or of a block's shared memory.
struct Cell {
  bool is_shared = false;
  std::uint64_t address = 0;
  std::uint32_t size = 0;

  bool overlaps(const Cell& other) const {
    return is_shared == other.is_shared && address < other.address + other.size &&
           other.address < address + size;
  }
  bool operator==(const Cell&) const = default;
  static auto members(auto& self) { return std::tie(self.is_shared, self.address, self.size); }
};

/// Both are counted from 0: launches in the order that they ran, and blocks along x first.
struct BlockOfLaunch {
  std::uint32_t launch = 0;
  std::uint64_t index = 0;

  bool operator==(const BlockOfLaunch&) const = default;
  static auto members(auto& self) { return std::tie(self.launch, self.index); }
};

/// Which reads and writes a run's trail holds. Launches and copies are always in it.
struct Focus {
  enum class Threads : std::uint8_t { none, one, all, last = all };

  /// Of `block`, or of every block if there is none.
  Threads threads = Threads::none;
  /// Only here, and in the threads above, are values followed from the reads to the writes.
  std::optional<BlockOfLaunch> block;
  std::uint32_t thread = 0;
  /// Whoever reaches them. Shared ones are those of `block`.
  std::vector<Cell> cells;
  /// Leaves out the reads of `cells`, of which there can be very many.
  bool only_their_writes = false;
  std::uint32_t most_accesses = 20'000;

  static auto members(auto& self) {
    return std::tie(self.threads, self.block, self.thread, self.cells, self.only_their_writes,
                    self.most_accesses);
  }
};

}  // namespace cugrade::protocol
