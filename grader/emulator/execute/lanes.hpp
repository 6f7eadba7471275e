#pragma once

// Sets of a warp's lanes.

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "emulator/observer.hpp"

namespace cugrade::emulator {

constexpr unsigned half_warp = warp_size / 2;

inline unsigned first_lane(Lanes lanes) { return std::countr_zero(lanes); }
constexpr Lanes lane_bit(unsigned lane) { return Lanes{1} << lane; }
/// One thread often works alone. Its values are then best kept out of vectors, whose loads would wait for its
/// stores.
constexpr bool is_lone(Lanes lanes) { return (lanes & (lanes - 1)) == 0; }

/// For `for (unsigned lane : each_lane(lanes))`.
struct EachLane {
  Lanes rest;

  EachLane begin() const { return *this; }
  static EachLane end() { return {0}; }
  bool operator!=(const EachLane& other) const { return rest != other.rest; }
  unsigned operator*() const { return first_lane(rest); }
  void operator++() { rest &= rest - 1; }
};
inline EachLane each_lane(Lanes lanes) { return {lanes}; }

template <class Value>
using Bits = std::conditional_t<sizeof(Value) == 8, std::uint64_t, std::uint32_t>;

template <class Value>
inline constexpr auto lane_bits = [] {
  std::array<Bits<Value>, warp_size> bits{};
  for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

/// Tests a lane in a way that vectorises beside values of this type.
template <class Value>
inline bool has_lane(Lanes lanes, std::size_t lane) {
  return (lanes & lane_bits<Value>[lane]) != 0;
}

/// Of the first so many lanes, those where `holds(lane)`. It asks idle ones too, so that it vectorises.
template <class Test>
inline Lanes lanes_where(Test holds, unsigned count = warp_size) {
  Lanes lanes = 0;
  for (std::size_t lane = 0; lane < count; ++lane) lanes |= lane_bits<Lanes>[lane] & -Lanes{holds(lane)};
  return lanes;
}

}  // namespace cugrade::emulator
