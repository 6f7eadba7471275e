#include "emulator/execute/tiles.hpp"

#include <algorithm>

#include "emulator/execute/floats.hpp"
#include "emulator/execute/lanewise.hpp"

namespace cugrade::emulator {
namespace {

/// A product takes the host as long as this many plain instructions.
constexpr u64 product_cost = 64;

/// By row and column; in that order its elements are the lanes' pairs.
template <class Number>
using SumTile = std::array<std::array<Number, tile_lines>, tile_lines>;

template <class Number>
SumTile<Number> read_addend(const Warp& warp, const Instruction& instruction) {
  SumTile<Number> tile;
  for (unsigned i = 0; i < 2 * warp_size; ++i)
    tile[i / tile_lines][i % tile_lines] = warp.row<Number>(instruction.slots[4 + i % 2])[i / 2];
  return tile;
}

template <class Number>
Number element_of(const SumTile<Number>& tile, unsigned lane, unsigned half) {
  return tile[lane / lanes_per_line][lane % lanes_per_line * 2 + half];
}

template <class Number>
void write_sum(Warp& warp, const Instruction& instruction, Lanes lanes, const SumTile<Number>& tile) {
  for (const unsigned half : {0U, 1U}) {
    write_row(warp.row<Number>(instruction.slots[half]), lanes,
              [&](unsigned lane) { return element_of(tile, lane, half); });
  }
}

/// A factor by depth, then line. Both factors list their depths in one order, and no more is needed of it.
template <class Bits, class Widen>
auto read_factor(const Warp& warp, Slot slot, Widen widen) {
  constexpr unsigned depth = lanes_per_line * sizeof(u64) / sizeof(Bits);
  const Bits* elements = warp.row<Bits>(slot);
  std::array<std::array<decltype(widen(Bits{})), tile_lines>, depth> factor;
  for (unsigned i = 0; i < tile_lines * depth; ++i) factor[i % depth][i / depth] = widen(elements[i]);
  return factor;
}

struct IntegerProduct {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const auto form = std::bit_cast<ProductForm>(instruction.immediate);
    const auto read = [&](Slot slot, Element element) {
      return read_factor<u8>(
          warp, slot, [=](u8 byte) -> s32 { return element == Element::signed_byte ? s8(byte) : byte; });
    };
    const auto left = read(instruction.slots[2], form.left), right = read(instruction.slots[3], form.right);
    SumTile<s32> sums = read_addend<s32>(warp, instruction);
    for (unsigned row = 0; row < tile_lines; ++row) {
      for (unsigned column = 0; column < tile_lines; ++column) {
        s64 sum = sums[row][column];
        for (std::size_t k = 0; k < left.size(); ++k) sum += s64{left[k][row]} * right[k][column];
        sums[row][column] =
            static_cast<s32>(form.saturates ? std::clamp<s64>(sum, INT32_MIN, INT32_MAX) : sum);
      }
    }
    write_sum(warp, instruction, lanes, sums);
    warp.run->extra_cost += product_cost;
  }
};

struct DoubleProduct {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const auto read = [&](Slot slot) { return read_factor<double>(warp, slot, [](double x) { return x; }); };
    const auto left = read(instruction.slots[2]), right = read(instruction.slots[3]);
    SumTile<double> sums = read_addend<double>(warp, instruction);
    for (std::size_t k = 0; k < left.size(); ++k) {
      for (unsigned row = 0; row < tile_lines; ++row) {
        for (unsigned column = 0; column < tile_lines; ++column) {
          const double a = left[k][row], b = right[k][column], c = sums[row][column];
          sums[row][column] = with_card_nan(std::fma(a, b, c), a, c, b);
        }
      }
    }
    write_sum(warp, instruction, lanes, sums);
    warp.run->extra_cost += product_cost / 4;
  }
};

struct Tf32 {
  static constexpr int bias = 127;
  static float value_of(u32 bits) { return std::bit_cast<float>(bits >> 13 << 13); }
};

/// The power of two that a number's exponent field stands for; 0 for a zero.
inline double scale_of(double value, int bias) {
  const auto power = std::bit_cast<double>(std::bit_cast<u64>(value) & 0x7ffULL << 52);
  return value == 0 ? 0 : std::max(power, std::bit_cast<double>(u64(1024 - bias) << 52));
}

/// The PTX leaves the rounding open, so this is Hopper's. The exact products and the addend are lined up with
/// the largest of their exponents, and each is cut off 25 bits below that. Their sum is exact.
template <class Format, class Bits>
SumTile<double> aligned_sums(const Warp& warp, const Slot* factors, const SumTile<float>& addend,
                             int addend_bias) {
  const auto value = [](Bits bits) -> double { return Format::value_of(bits); };
  const auto scale = [](Bits bits) { return scale_of(Format::value_of(bits), Format::bias); };
  const auto left = read_factor<Bits>(warp, factors[0], value),
             right = read_factor<Bits>(warp, factors[1], value);
  const auto left_scales = read_factor<Bits>(warp, factors[0], scale),
             right_scales = read_factor<Bits>(warp, factors[1], scale);
  const std::size_t depth = left.size();
  SumTile<double> sums;
  for (unsigned row = 0; row < tile_lines; ++row) {
    for (unsigned column = 0; column < tile_lines; ++column) {
      double largest = std::max(scale_of(addend[row][column], addend_bias), 0x1p-133);
#pragma GCC unroll 16
      for (std::size_t k = 0; k < depth; ++k)
        largest = std::max(largest, left_scales[k][row] * right_scales[k][column]);
      // An infinity or a NaN decides the sum by itself.
      const double units = 0x1p25 / std::min(largest, 0x1p300);
      double sum = std::trunc(addend[row][column] * units) + 0.0;
#pragma GCC unroll 16
      for (std::size_t k = 0; k < depth; ++k) sum += std::trunc(left[k][row] * right[k][column] * units);
      sums[row][column] = sum / units;
    }
  }
  return sums;
}

/// Toward zero, except that what is too large becomes infinite. A tensor core gives no -0.
inline float cut_to_single(double value) {
  const auto nearest = static_cast<float>(value);
  const bool is_beyond = std::abs(nearest) > std::abs(value) && std::abs(value) < 0x1p128;
  return with_card_nan(std::bit_cast<float>(std::bit_cast<u32>(nearest) - is_beyond) + 0.F);
}

template <class Format, class Bits>
struct SingleProduct {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    SumTile<float> tile = read_addend<float>(warp, instruction);
    const SumTile<double> sums = aligned_sums<Format, Bits>(warp, &instruction.slots[2], tile, Tf32::bias);
    for (unsigned row = 0; row < tile_lines; ++row) {
      for (unsigned column = 0; column < tile_lines; ++column)
        tile[row][column] = cut_to_single(sums[row][column]);
    }
    write_sum(warp, instruction, lanes, tile);
    warp.run->extra_cost += product_cost;
  }
};

struct HalfProduct {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    SumTile<float> addend;
    for (unsigned i = 0; i < 2 * warp_size; ++i)
      addend[i / tile_lines][i % tile_lines] = Half::value_of(warp.row<u16>(instruction.slots[3])[i]);
    const SumTile<double> sums = aligned_sums<Half, u16>(warp, &instruction.slots[1], addend, Half::bias);
    const auto rounded = [&](unsigned lane, unsigned half) -> u32 {
      const u16 bits = Half::rounded(element_of(sums, lane, half));
      return bits == Half::sign ? 0 : bits;
    };
    for (const unsigned lane : each_lane(lanes))
      warp.row<u32>(instruction.slots[0])[lane] = rounded(lane, 0) | rounded(lane, 1) << 16;
    warp.run->extra_cost += product_cost;
  }
};

}  // namespace

Handlers tile_product_handlers(Element factors, Element sum) {
  if (sum == Element::integer) return ForEachLevel<IntegerProduct>::handlers;
  if (sum == Element::f64) return ForEachLevel<DoubleProduct>::handlers;
  if (sum == Element::f16) return ForEachLevel<HalfProduct>::handlers;
  if (factors == Element::tf32) return ForEachLevel<SingleProduct<Tf32, u32>>::handlers;
  return factors == Element::bf16 ? ForEachLevel<SingleProduct<BrainFloat, u16>>::handlers
                                  : ForEachLevel<SingleProduct<Half, u16>>::handlers;
}

void transpose_tile(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const Row tile = *warp.row<Row>(instruction.slots[1]);
  write_row(warp.row<u32>(instruction.slots[0]), lanes, [&](unsigned lane) {
    const unsigned shift = lane / lanes_per_line % 2 * 16;
    return (tile.lanes[transposed_lane(lane, 0)] >> shift & 0xffff) |
           tile.lanes[transposed_lane(lane, 1)] >> shift << 16;
  });
}

}  // namespace cugrade::emulator
