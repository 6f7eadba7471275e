#pragma once

// Floating-point results as a card gives them, where IEEE 754 leaves a choice or the host has no such type.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace cugrade::emulator {

enum class Rounding : std::uint8_t { nearest, toward_zero, down, up };

/// Single precision has one NaN.
template <class... Sources>
inline float with_card_nan(float result, Sources...) {
  return std::isnan(result) ? std::bit_cast<float>(0x7fff'ffffU) : result;
}

inline double quieted(double nan) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(nan) | 1ULL << 51);
}

/// Double precision passes on a source that is NaN: of several, the last one listed.
template <class... Sources>
inline double with_card_nan(double result, Sources... sources) {
  double nan = std::bit_cast<double>(0xfff8ULL << 48);
  ((nan = std::isnan(sources) ? sources : nan), ...);
  return std::isnan(result) ? quieted(nan) : result;
}

/// A subnormal becomes a zero of its sign.
inline float flushed(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return std::bit_cast<float>((bits & 0x7f80'0000U) == 0 ? bits & 0x8000'0000U : bits);
}

/// Clamps to [+0, 1]; NaN becomes 0.
template <class Float>
inline Float saturated(Float value) {
  const Float positive = value > 0 ? value : Float{0};
  return positive < 1 ? positive : Float{1};
}

/// Negative values become +0; NaN stays.
template <class Float>
inline Float rectified(Float value) {
  return value <= 0 ? Float{0} : value;
}

/// A floating-point format of 16 bits or fewer. Without an infinity, the numbers go on up to the one NaN.
template <int fraction_bits, int width = 16, bool has_infinity = true>
struct ShortFloat {
  static constexpr int bias = (1 << (width - 2 - fraction_bits)) - 1;
  static constexpr std::uint16_t sign = 1 << (width - 1);
  static constexpr std::uint16_t nan = sign - 1;
  static constexpr std::uint16_t infinity = has_infinity ? nan >> fraction_bits << fraction_bits : nan;
  static constexpr std::uint16_t smallest_normal = 1 << fraction_bits;
  static constexpr std::uint16_t one = bias << fraction_bits;

  static float value_of(std::uint16_t bits) {
    const std::uint32_t magnitude = (bits & (sign - 1U)) << (23 - fraction_bits);
    // Scaling moves the exponent to float's bias, and makes subnormals normal.
    const float finite = std::bit_cast<float>(magnitude) * std::bit_cast<float>((254U - bias) << 23);
    const std::uint32_t result =
        (bits & (sign - 1U)) >= infinity ? magnitude | 0x7f80'0000U : std::bit_cast<std::uint32_t>(finite);
    return std::bit_cast<float>(result | (bits & std::uint32_t{sign}) << (32 - width));
  }

  static float largest() { return value_of(infinity - 1); }

  static std::uint16_t rounded(double value, Rounding rounding = Rounding::nearest) {
    if (value != value) return nan;
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const std::uint16_t result_sign = bits >> (64 - width) & sign;
    if (value == 0 || std::isinf(value)) return result_sign | (value == 0 ? 0 : infinity);

    const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023 + bias;
    const std::uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
    const int dropped = std::min(52 - fraction_bits + std::max(1 - exponent, 0), 63);
    const std::uint64_t rest = significand & ((1ULL << dropped) - 1), half = 1ULL << (dropped - 1);
    std::uint64_t result =
        (significand >> dropped) + (std::uint64_t(std::max(exponent - 1, 0)) << fraction_bits);

    const bool is_outward = rounding == (result_sign != 0 ? Rounding::down : Rounding::up);
    const bool is_nearest = rounding == Rounding::nearest;
    result += is_nearest ? rest + (result & 1) > half : is_outward && rest != 0;
    return result_sign | std::min<std::uint64_t>(result, is_nearest || is_outward ? infinity : infinity - 1);
  }

  static std::uint16_t flushed(std::uint16_t bits) { return (bits & infinity) == 0 ? bits & sign : bits; }
};

/// a + b, for rounding again to fewer bits: an inexact sum moves to its odd neighbour, which is never taken
/// for a tie.
inline double sum_to_round(double a, double b) {
  const double sum = a + b, from_b = sum - a, error = (a - (sum - from_b)) + (b - from_b);
  auto bits = std::bit_cast<std::uint64_t>(sum);
  if (std::isfinite(sum) && error != 0 && bits % 2 == 0) bits += (error > 0) == (sum > 0) ? 1 : -1;
  return std::bit_cast<double>(bits);
}

using Half = ShortFloat<10>;
using BrainFloat = ShortFloat<7>;
using TinyFloatE4M3 = ShortFloat<3, 8, false>;
using TinyFloatE5M2 = ShortFloat<2, 8>;

/// A NaN loses to a number, and -0 is below +0.
template <bool is_maximum, class Float>
inline Float extreme(Float a, Float b) {
  const bool is_a_below = (a < b) | ((a == b) & (std::copysign(Float{1}, a) < 0));
  return with_card_nan(std::isnan(b) || (!std::isnan(a) && is_a_below != is_maximum) ? a : b, a, b);
}

}  // namespace cugrade::emulator
