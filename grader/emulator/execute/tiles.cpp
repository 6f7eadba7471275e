#include "emulator/execute/tiles.hpp"

#include <algorithm>
#include <limits>

#include "emulator/execute/floats.hpp"
#include "emulator/execute/lanewise.hpp"

namespace cugrade::emulator {
namespace {

/// A product takes the host as long as this many plain instructions.
constexpr u64 product_cost = 64;

constexpr std::size_t tile_size = std::size_t{tile_lines} * tile_lines;

/// Row after row; in that order its elements are the lanes' pairs.
template <class Number>
using Tile = std::array<Number, tile_size>;

template <class Compute>
auto tile_of(Compute compute) {
  Tile<decltype(compute(0))> tile;
  for (std::size_t i = 0; i < tile_size; ++i) tile[i] = compute(i);
  return tile;
}

/// A row is one vector. GCC sees that only if the loops within `compute` are unrolled and this one is not.
template <class Compute>
auto tile_by_place(Compute compute) {
  Tile<decltype(compute(0, 0))> tile;
  for (std::size_t row = 0; row < tile_lines; ++row) {
#pragma GCC unroll 1
    for (std::size_t column = 0; column < tile_lines; ++column)
      tile[row * tile_lines + column] = compute(row, column);
  }
  return tile;
}

/// Of 8 lines, each `depth` long.
template <std::size_t depth = tile_lines, class Number>
std::array<Number, depth * tile_lines> transposed(const Number* lines) {
  std::array<Number, depth * tile_lines> result;
#pragma GCC ivdep
#pragma GCC unroll 1
  for (std::size_t line = 0; line < tile_lines; ++line) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < depth; ++k) result[k * tile_lines + line] = lines[line * depth + k];
  }
  return result;
}

template <class Number>
Tile<Number> read_addend(const Warp& warp, const Instruction& instruction) {
  const Number *even = warp.row<Number>(instruction.slots[4]), *odd = warp.row<Number>(instruction.slots[5]);
  Tile<Number> tile;
  for (std::size_t lane = 0; lane < warp_size; ++lane) {
    tile[2 * lane] = even[lane];
    tile[2 * lane + 1] = odd[lane];
  }
  return tile;
}

template <class Number>
void write_sum(Warp& warp, const Instruction& instruction, Lanes lanes, const Tile<Number>& tile) {
  std::array<Number, warp_size> even, odd;
  for (std::size_t lane = 0; lane < warp_size; ++lane) {
    even[lane] = tile[2 * lane];
    odd[lane] = tile[2 * lane + 1];
  }
  write_row(warp.row<Number>(instruction.slots[0]), lanes, [&](std::size_t lane) { return even[lane]; });
  write_row(warp.row<Number>(instruction.slots[1]), lanes, [&](std::size_t lane) { return odd[lane]; });
}

/// A line of a factor is eight words. Each part of a word goes to a tile of its own: both factors list their
/// depths in one order, and no more is needed of it.
template <class Bits>
struct Factor {
  static constexpr std::size_t part_bits = std::numeric_limits<Bits>::digits;
  static constexpr std::size_t parts = 32 / part_bits;
  static constexpr std::size_t depth = parts * tile_lines;

  std::array<float, parts * tile_size> numbers;

  Factor() = default;
  template <class Widen>
  Factor(const u32* words, Widen widen) {
    for (std::size_t i = 0; i < tile_size; ++i) {
#pragma GCC unroll 4
      for (std::size_t part = 0; part < parts; ++part)
        numbers[part * tile_size + i] =
            widen(words[i] >> part * part_bits & std::numeric_limits<Bits>::max());
    }
  }

  float in_row(std::size_t row, std::size_t k) const {
    return numbers[k / tile_lines * tile_size + row * tile_lines + k % tile_lines];
  }
  /// Of a factor whose words were transposed.
  float in_column(std::size_t column, std::size_t k) const { return numbers[k * tile_lines + column]; }
};

struct IntegerProduct {
  static Factor<u8> factor_of(const u32* words, Element element) {
    const s32 sign = element == Element::signed_byte ? 0x80 : 0;
    return {words, [=](s32 byte) { return static_cast<float>((byte ^ sign) - sign); }};
  }

  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const auto form = std::bit_cast<ProductForm>(instruction.immediate);
    const auto left = factor_of(warp.row<u32>(instruction.slots[2]), form.left);
    const auto right = factor_of(transposed(warp.row<u32>(instruction.slots[3])).data(), form.right);
    // The sums stay below 2^24, so floats hold them exactly, and every host multiplies those quickly.
    const Tile<s32> products = tile_by_place([&](std::size_t row, std::size_t column) {
      float sum = 0;
#pragma GCC unroll 32
      for (std::size_t k = 0; k < Factor<u8>::depth; ++k)
        sum += left.in_row(row, k) * right.in_column(column, k);
      return static_cast<s32>(sum);
    });
    const Tile<s32> addend = read_addend<s32>(warp, instruction);
    const s32 saturates = form.saturates ? -1 : 0;
    write_sum(warp, instruction, lanes, tile_of([&](std::size_t i) {
                const auto sum = static_cast<s32>(static_cast<u32>(addend[i]) + products[i]);
                const bool overflows = ((sum ^ addend[i]) & (sum ^ products[i]) & saturates) < 0;
                return overflows ? (addend[i] >> 31) ^ INT32_MAX : sum;
              }));
    warp.run->extra_cost += product_cost;
  }
};

struct DoubleProduct {
  static constexpr std::size_t depth = lanes_per_line;

  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const double* left = warp.row<double>(instruction.slots[2]);
    const auto right = transposed<depth>(warp.row<double>(instruction.slots[3]));
    const Tile<double> addend = read_addend<double>(warp, instruction);
    const auto sums_by = [&](auto multiply_add) {
      return tile_by_place([&](std::size_t row, std::size_t column) {
        double sum = addend[row * tile_lines + column];
#pragma GCC unroll 4
        for (std::size_t k = 0; k < depth; ++k)
          sum = multiply_add(left[row * depth + k], right[k * tile_lines + column], sum);
        return sum;
      });
    };
    Tile<double> sums = sums_by([](double a, double b, double c) { return std::fma(a, b, c); });
    u64 nans = 0;
    for (const double sum : sums) nans |= std::isnan(sum) ? ~u64{0} : 0;
    if (nans != 0)
      sums = sums_by([](double a, double b, double c) { return with_card_nan(std::fma(a, b, c), a, c, b); });
    write_sum(warp, instruction, lanes, sums);
    warp.run->extra_cost += product_cost / 4;
  }
};

struct Tf32 {
  static constexpr int bias = 127;
  static float value_of(u32 bits) { return std::bit_cast<float>(bits >> 13 << 13); }
};

/// The power of two that a number's exponent field stands for; 0 for a zero.
inline float scale_of(float value, int bias) {
  const u32 power = std::max<s32>(std::bit_cast<s32>(value) & 0x7f80'0000, (128 - bias) << 23);
  return std::bit_cast<float>(value == 0 ? 0 : power);
}

/// Whether each is 0 or lies between 1 / `limit` and `limit`.
template <std::size_t count>
bool are_moderate(const std::array<float, count>& scales, float limit) {
  u32 outliers = 0;
  for (const float scale : scales) outliers |= -u32((scale > limit) | ((scale < 1 / limit) & (scale != 0)));
  return outliers == 0;
}

/// The PTX leaves the rounding open, so this is Hopper's. The exact products and the addend are lined up with
/// the largest of their exponents, and each is cut off 25 bits below that. Their sum is exact.
template <class Format, class Bits>
class AlignedSum {
 public:
  AlignedSum(const Warp& warp, const Slot* factors, const Tile<float>& addend, int addend_bias)
      : left_(warp.row<u32>(factors[0]), [](u32 bits) { return Format::value_of(bits); }),
        right_(transposed(warp.row<u32>(factors[1])).data(), [](u32 bits) { return Format::value_of(bits); }),
        left_scales_(scales_of(left_)),
        right_scales_(scales_of(right_)),
        addend_(addend),
        addend_scales_(tile_of([&](std::size_t i) { return scale_of(addend[i], addend_bias); })) {}

  Tile<double> sums() const {
    // A product has at most 22 bits, so a float holds it if its exponent is moderate.
    const bool fits_floats = are_moderate(left_scales_.numbers, 0x1p50F) &&
                             are_moderate(right_scales_.numbers, 0x1p50F) &&
                             are_moderate(addend_scales_, 0x1p100F);
    return fits_floats ? sums_in(0x1p-100F) : sums_in(0x1p-133);
  }

 private:
  static constexpr std::size_t depth = Factor<Bits>::depth;

  static Factor<Bits> scales_of(const Factor<Bits>& factor) {
    Factor<Bits> scales;
    for (std::size_t i = 0; i < factor.numbers.size(); ++i)
      scales.numbers[i] = scale_of(factor.numbers[i], Format::bias);
    return scales;
  }

  /// Sixteen products of less than 2^27 units each fit.
  static s32 whole(float units) { return static_cast<s32>(units); }
  static double whole(double units) { return std::trunc(units); }

  template <class Real>
  Tile<double> sums_in(Real least_scale) const {
    const Tile<Real> units = tile_by_place([&](std::size_t row, std::size_t column) {
      Real largest = std::max<Real>(addend_scales_[row * tile_lines + column], least_scale);
#pragma GCC unroll 16
      for (std::size_t k = 0; k < depth; ++k) {
        const Real scale = Real{left_scales_.in_row(row, k)} * right_scales_.in_column(column, k);
        largest = scale > largest ? scale : largest;
      }
      // An infinity or a NaN decides the sum by itself.
      if constexpr (std::is_same_v<Real, double>) largest = std::min(largest, 0x1p300);
      return Real{0x1p25} / largest;
    });
    const auto products = tile_by_place([&](std::size_t row, std::size_t column) {
      decltype(whole(Real{})) sum = 0;
#pragma GCC unroll 16
      for (std::size_t k = 0; k < depth; ++k)
        sum += whole(Real{left_.in_row(row, k)} * right_.in_column(column, k) *
                     units[row * tile_lines + column]);
      return sum;
    });
    return tile_of([&](std::size_t i) {
      return (static_cast<double>(products[i]) + whole(addend_[i] * units[i])) * (1 / units[i]);
    });
  }

  Factor<Bits> left_, right_, left_scales_, right_scales_;
  const Tile<float>& addend_;
  Tile<float> addend_scales_;
};

/// Toward zero, except that what is too large becomes infinite. A tensor core gives no -0.
inline float cut_to_single(double value) {
  const auto nearest = static_cast<float>(value);
  // With no branch, so that it vectorises.
  const u32 is_beyond = u32{std::abs(nearest) > std::abs(value)} & u32{std::abs(value) < 0x1p128};
  return with_card_nan(std::bit_cast<float>(std::bit_cast<u32>(nearest) - is_beyond) + 0.F);
}

template <class Format, class Bits>
struct SingleProduct {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const Tile<float> addend = read_addend<float>(warp, instruction);
    const Tile<double> sums =
        AlignedSum<Format, Bits>(warp, &instruction.slots[2], addend, Tf32::bias).sums();
    write_sum(warp, instruction, lanes, tile_of([&](std::size_t i) { return cut_to_single(sums[i]); }));
    warp.run->extra_cost += product_cost;
  }
};

struct HalfProduct {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const u16* halves = warp.row<u16>(instruction.slots[3]);
    const Tile<float> addend = tile_of([&](std::size_t i) { return Half::value_of(halves[i]); });
    const Tile<double> sums = AlignedSum<Half, u16>(warp, &instruction.slots[1], addend, Half::bias).sums();
    const auto rounded = std::bit_cast<Row>(tile_of([&](std::size_t i) -> u16 {
      const u16 bits = Half::rounded(sums[i]);
      return bits == Half::sign ? 0 : bits;
    }));
    write_row(warp.row<u32>(instruction.slots[0]), lanes,
              [&](std::size_t lane) { return rounded.lanes[lane]; });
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
  const auto tile = std::bit_cast<Row>(transposed(warp.row<u16>(instruction.slots[1])));
  write_row(warp.row<u32>(instruction.slots[0]), lanes, [&](std::size_t lane) { return tile.lanes[lane]; });
}

}  // namespace cugrade::emulator
