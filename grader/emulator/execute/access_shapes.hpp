#pragma once

// An instruction's lanes nearly always keep the same distances between their addresses, in every warp and
// every turn of a loop. So what follows from those distances is worked out once, and an access only checks
// that they still hold.

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "emulator/execute/lanes.hpp"
#include "emulator/execute/program.hpp"

namespace cugrade::emulator {

enum class Layout : std::uint8_t {
  scattered,
  /// Each half of the warp has one address. Blocks are often 16 threads wide.
  uniform_halves,
  // Of a whole warp: within each group of lanes, a lane's bytes follow those of the lane before.
  contiguous_halves,
  contiguous_quads,
  /// Of some lanes: they would all follow one another if the idle ones took part.
  contiguous_part,
};

struct alignas(64) AccessShape {
  /// What it holds for; see `key_of`.
  std::uint64_t key = 0;
  /// The last to have compared its addresses with the distances.
  const Warp* checker = nullptr;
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

  template <class Offset>
  const auto* distances_as() const {
    return reinterpret_cast<const std::make_signed_t<Offset>*>(distances.data());
  }

  static std::uint64_t key_of(Lanes lanes, std::uint64_t size, std::uint64_t address_bytes) {
    return lanes | size << 32 | address_bytes << 40;
  }

  /// For a row of addresses, and so many bytes at each.
  template <class Offset>
  bool still_holds(const Warp& warp, const Instruction& instruction, Lanes lanes, const Offset* row,
                   unsigned size) {
    if (key != key_of(lanes, size, sizeof(Offset))) return false;
    if (instruction.repeats_address && checker == &warp) return true;
    const auto* known = distances_as<Offset>();
    const Offset first = row[first_lane(lanes)];
    Offset change = 0;
    if (lanes == all_lanes) [[likely]] {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < warp_size; ++lane) change |= (row[lane] - first) ^ known[lane];
    } else if (!is_lone(lanes)) {
      for (std::size_t lane = 0; lane < warp_size; ++lane)
        change |= ((row[lane] - first) ^ known[lane]) & -Offset{has_lane<Offset>(lanes, lane)};
    }
    checker = change == 0 ? &warp : nullptr;
    return change == 0;
  }

  /// Whether all lanes are aligned and within a window, given the first lane's address and its offset there.
  template <class Offset>
  bool fits(Offset first, Offset offset, std::size_t window_bytes, unsigned size) const {
    const Offset start = offset + lowest;
    return ((first | distance_bits) & (size - 1)) == 0 && start < window_bytes &&
           extent <= window_bytes - start;
  }
};

class AccessShapes {
 public:
  explicit AccessShapes(VectorLevel level);

  VectorLevel level() const { return level_; }
  /// It may be another instruction's, or out of date.
  AccessShape& of(const Instruction& instruction) { return shapes_[instruction.shape]; }
  std::uint64_t next_number() { return ++count_; }

  /// Brings it up to date with the instruction's row of addresses.
  template <class Offset>
  const AccessShape& measured(Warp& warp, const Instruction& instruction, Lanes lanes, const Offset* row) {
    AccessShape& shape = of(instruction);
    if (!shape.still_holds(warp, instruction, lanes, row, instruction.access.size())) [[unlikely]]
      (sizeof(Offset) == sizeof(Address) ? measure_wide_ : measure_narrow_)(warp, instruction, lanes);
    return shape;
  }

 private:
  Handler measure_narrow_;
  Handler measure_wide_;
  VectorLevel level_;
  std::uint64_t count_ = 0;
  std::array<AccessShape, shape_count> shapes_;
};

}  // namespace cugrade::emulator
