#pragma once

// Follows values through a warp's registers and local memory, so that a write can name the reads that went
// into it. A read that only decides a branch or an address is not among those.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

/// The reads that one lane's value was made from.
struct Lineage {
  /// The earliest ones, in ascending order, by the numbers that the caller gave them.
  std::array<std::uint32_t, 4> reads{};
  std::uint8_t count = 0;
  bool has_more = false;
  bool is_garbage = false;
  /// The first read that made it so, which may not be among the earliest.
  std::optional<std::uint32_t> garbage_read;

  void add(const Lineage& other);
};

class ValueFlow {
 public:
  Lineage of(const Warp& warp, Slot slot, unsigned lane) const;
  void assign(const Warp& warp, Slot slot, unsigned lane, const Lineage& lineage);

  /// Before an instruction runs. What a load or an atomic then gets is for the caller to assign.
  void step(const Warp& warp, const Instruction& instruction, Lanes lanes);
  void accessed_local_memory(const MemoryAccess& access);
  void met(const WarpMeeting& meeting);

 private:
  using Row = std::array<Lineage, warp_size>;

  const Row* find(const Warp& warp, Slot slot) const;
  void assign(const Warp& warp, Slot slot, Lanes lanes, const Row& values);

  /// By the address of the register's row, which tells frames apart.
  std::unordered_map<const void*, Row> registers_;
  /// By lane and address.
  std::map<std::pair<unsigned, Address>, Lineage> local_;
};

}  // namespace cugrade::emulator
