#pragma once

// An instruction's lanes nearly always keep the same distances between their addresses, in every warp and
// every turn of a loop. So what follows from those distances is worked out once, and an access only checks
// that they still hold.

#include <array>
#include <cstdint>

#include "emulator/execute/program.hpp"

namespace cugrade::emulator {

/// Each but `scattered` says what holds within each aligned group of lanes.
enum class Layout : std::uint8_t {
  scattered,
  /// Each half of the warp has one address. Blocks are often 16 threads wide.
  uniform_halves,
  // Of a whole warp only: each lane's bytes follow those of the lane before.
  contiguous_halves,
  contiguous_quads,
};

struct alignas(64) AccessShape {
  /// What it holds for; see `key_of`.
  std::uint64_t key = 0;
  /// Differs for each that a table has ever held.
  std::uint64_t number = 0;
  /// The lowest distance, and the bytes from there to the end of the highest lane's.
  std::int64_t lowest = 0;
  std::uint64_t extent = 0;
  /// The bits that are set in any distance.
  std::uint64_t distance_bits = 0;
  Layout layout = Layout::scattered;
  /// By lane, from the first lane's address, and 0 for an idle lane. Narrow addresses fill only the first
  /// half.
  alignas(64) std::array<std::int64_t, warp_size> distances{};

  static std::uint64_t key_of(Lanes lanes, const AccessForm& form, std::size_t address_bytes) {
    return lanes | std::uint64_t{form.element_size} << 32 | std::uint64_t{form.elements} << 40 |
           std::uint64_t{address_bytes} << 48;
  }
};

class AccessShapes {
 public:
  explicit AccessShapes(VectorLevel level);

  VectorLevel level() const { return level_; }
  /// It may be another instruction's, or out of date.
  AccessShape& of(const Instruction& instruction) { return shapes_[instruction.id % shapes_.size()]; }
  std::uint64_t next_number() { return ++count_; }

  /// These bring an instruction's shape up to date.
  Handler measure_narrow;
  Handler measure_wide;

 private:
  VectorLevel level_;
  std::uint64_t count_ = 0;
  std::array<AccessShape, 256> shapes_;
};

}  // namespace cugrade::emulator
