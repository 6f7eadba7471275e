#include "emulator/execute/sampling.hpp"

#include <bit>

#include "emulator/execute/floats.hpp"

namespace cugrade::emulator {
namespace {

using ChannelKind = TexelFormat::Kind;

std::int32_t share_of(std::int32_t weight, std::int32_t fraction) { return (weight * fraction + 128) >> 8; }

// A weight is split by z, then x, then y, and each part is rounded to 8 bits.
void add_linear_taps(Taps& taps, const Texture& texture, const TexelBox& box, unsigned dimensions,
                     const SamplePoint& point, std::int32_t weight) {
  std::array<std::int64_t, 3> first{};
  std::array<std::int32_t, 3> fraction{};
  for (unsigned axis = 0; axis < dimensions; ++axis) {
    const double texels = in_texels(point.at[axis], box, axis, texture.sampler.is_normalised);
    const auto fixed = static_cast<std::int64_t>(std::floor(texels * whole_weight + 0.5)) - whole_weight / 2;
    first[axis] = (fixed >> 8) + point.offset[axis];
    const bool is_clamped = texture.sampler.addressing[axis] == Addressing::clamp &&
                            (first[axis] < 0 || first[axis] >= box.size[axis] - 1);
    fraction[axis] = is_clamped ? 0 : fixed & 0xff;
  }
  const std::int32_t far = weight - share_of(weight, whole_weight - fraction[2]);
  for (int z = 0; z < (dimensions == 3 ? 2 : 1); ++z) {
    const std::int32_t plane = z == 0 ? weight - far : far;
    const std::int32_t right = share_of(plane, fraction[0]), left = plane - right;
    const std::int32_t upper_left = share_of(left, whole_weight - fraction[1]),
                       lower_right = share_of(right, fraction[1]);
    const std::array weights{upper_left, right - lower_right, left - upper_left, lower_right};
    for (int corner = 0; corner < 4; ++corner, ++taps.count) {
      taps.weights[taps.count] = weights[corner];
      taps.addresses[taps.count] =
          texel_at(texture, box, {first[0] + corner % 2, first[1] + corner / 2, first[2] + z}, point.layer);
    }
  }
}

void add_level(Taps& taps, const Texture& texture, std::size_t level, unsigned dimensions,
               const SamplePoint& point, std::int32_t weight) {
  if (weight == 0) return;
  const TexelBox& box = texture.levels[level];
  if (texture.sampler.is_linear) return add_linear_taps(taps, texture, box, dimensions, point, weight);
  for (int corner = 0; corner < 4; ++corner, ++taps.count) {
    taps.weights[taps.count] = corner == 0 ? weight : 0;
    taps.addresses[taps.count] = nearest_texel(texture, box, dimensions, point);
  }
}

std::int32_t integer_in(const TexelFormat& format, std::uint32_t bits) {
  const unsigned unused = 32 - 8 * format.channel_bytes;
  return format.kind == ChannelKind::signed_integer ? static_cast<std::int32_t>(bits << unused) >> unused
                                                    : static_cast<std::int32_t>(bits);
}

std::int32_t largest_of(const TexelFormat& format) {
  return (1 << (8 * format.channel_bytes - (format.kind == ChannelKind::signed_integer ? 1 : 0))) - 1;
}

std::uint32_t fraction_bits(std::int32_t value, std::int32_t largest) {
  return std::bit_cast<std::uint32_t>(
      std::max(static_cast<float>(value) / static_cast<float>(largest), -1.0F));
}

// The result is a fraction of 16 bits, whatever the channel has.
std::uint32_t blended_integers(const TexelFormat& format, const Taps& taps, std::span<const Texel> texels,
                               unsigned channel) {
  std::int32_t sum = 0;
  for (unsigned i = 0; i < taps.count; ++i) {
    if (taps.weights[i] != 0) sum += taps.weights[i] * integer_in(format, texels[i][channel]);
  }
  const bool is_signed = format.kind == ChannelKind::signed_integer;
  if (format.channel_bytes == 2) return fraction_bits((sum + 128) >> 8, largest_of(format));
  return is_signed ? fraction_bits(sum + (((sum >> 4) * 257 + 1024) >> 11), 32767)
                   : fraction_bits((sum * 257 + 128) >> 8, 65535);
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

int exponent_of(double value) {
  return static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 0x7ff) - 1023;
}

// Each plane's values are aligned to the largest of them, with four bits to spare, and what falls off is
// lost. The planes' sums are aligned in steps of four bits. The total is rounded to the channel's type, ties
// outward.
float blended_floats(const Texture& texture, const Taps& taps, std::span<const Texel> texels,
                     unsigned channel) {
  const bool is_half = texture.format.channel_bytes == 2;
  const int digits = is_half ? 10 : 23, least_exponent = is_half ? -14 : -126;
  std::array<double, Taps::most> values{};
  std::array<int, Taps::most / 4> exponents{};
  exponents.fill(least_exponent);
  double plain_sum = -0.0;
  for (unsigned i = 0; i < taps.count; ++i) {
    if (taps.weights[i] == 0) continue;
    const auto value = std::bit_cast<float>(unfiltered(texture, texels[i][channel]));
    values[i] = std::abs(value) < 0x1p-126F ? std::copysign(0.0F, value) : value;
    exponents[i / 4] = std::max(exponents[i / 4], exponent_of(values[i]));
    plain_sum += values[i];
  }
  if (std::isnan(plain_sum)) return std::bit_cast<float>(0x7fff'ffffU);
  if (std::isinf(plain_sum)) return static_cast<float>(plain_sum);
  const double step = power_of_two(((std::ranges::max(exponents) + 3) & ~3) - digits - 15);
  double sum = 0;
  for (unsigned plane = 0; plane < taps.count / 4; ++plane) {
    const double unit = power_of_two(exponents[plane] - digits - 4);
    double units = 0;
    for (unsigned i = 4 * plane; i < 4 * plane + 4; ++i)
      units += std::trunc(values[i] / unit) * taps.weights[i];
    sum += std::floor(units * unit / whole_weight / step) * step;
  }
  if (sum == 0) return plain_sum == 0 ? static_cast<float>(plain_sum) : 0.0F;
  const double last_place = power_of_two(std::max(exponent_of(sum), least_exponent) - digits);
  return static_cast<float>(std::round(sum / last_place) * last_place);
}

}  // namespace

void project_onto_cube(SamplePoint& point) {
  const auto [x, y, z] = point.at;
  const unsigned axis = std::abs(z) >= std::max(std::abs(x), std::abs(y)) ? 2
                        : std::abs(y) >= std::abs(x)                      ? 1
                                                                          : 0;
  const float major = point.at[axis];
  const unsigned face = 2 * axis + (major < 0 ? 1 : 0);
  const std::array across{-z, z, x, x, x, -x}, down{-y, -y, z, -z, -y, -y};
  const auto on_face = [&](float minor) {
    return major == 0 ? 0.5F : std::fma(minor, 0.5F / std::abs(major), 0.5F);
  };
  point.at = {on_face(across[face]), on_face(down[face])};
  point.layer = 6 * point.layer + face;
}

Taps taps_for(const Texture& texture, unsigned dimensions, const SamplePoint& point) {
  const Sampler& sampler = texture.sampler;
  const auto fixed = [](float level) {
    return std::isnan(level) ? 0
                             : static_cast<int>(std::floor(std::clamp(level, -64.0F, 64.0F) * whole_weight));
  };
  const int wanted =
      std::min(std::max(fixed(point.level) + fixed(sampler.level_bias), fixed(sampler.lowest_level)),
               fixed(sampler.highest_level));
  int level = std::clamp(wanted, 0, static_cast<int>(texture.levels.size() - 1) * whole_weight);
  if (!sampler.blends_levels) level = (level + whole_weight / 2) / whole_weight * whole_weight;
  Taps taps;
  add_level(taps, texture, level / whole_weight, dimensions, point, whole_weight - level % whole_weight);
  add_level(taps, texture, level / whole_weight + 1, dimensions, point, level % whole_weight);
  return taps;
}

Taps corners_for(const Texture& texture, const SamplePoint& point) {
  Taps taps;
  add_linear_taps(taps, texture, texture.levels[0], 2, point, whole_weight);
  return taps;
}

Texel border_of(const Texture& texture) {
  const TexelFormat& format = texture.format;
  Texel texel{};
  for (unsigned channel = 0; channel < format.channels; ++channel) {
    const float colour = texture.sampler.border[channel];
    texel[channel] = std::bit_cast<std::uint32_t>(colour);
    if (format.channel_bytes == 4) continue;
    if (format.kind == ChannelKind::floating) texel[channel] = Half::rounded(colour, Rounding::toward_zero);
    if (texture.sampler.reads_fractions) {
      const float lowest = format.kind == ChannelKind::signed_integer ? -1 : 0;
      const double fraction =
          std::isnan(colour) ? 0 : std::trunc(std::clamp(colour, lowest, 1.0F) * 0x1p20) / 0x1p20;
      texel[channel] = std::lround(fraction * largest_of(format));
    }
    texel[channel] &= (1U << 8 * format.channel_bytes) - 1;
  }
  return texel;
}

std::uint32_t unfiltered(const Texture& texture, std::uint32_t bits) {
  const TexelFormat& format = texture.format;
  if (format.channel_bytes == 4) return bits;
  if (format.kind == ChannelKind::floating) return std::bit_cast<std::uint32_t>(Half::value_of(bits));
  const std::int32_t value = integer_in(format, bits);
  return texture.sampler.reads_fractions ? fraction_bits(value, largest_of(format)) : value;
}

std::uint32_t filtered(const Texture& texture, const Taps& taps, std::span<const Texel> texels,
                       unsigned channel) {
  if (texture.format.kind == ChannelKind::floating)
    return std::bit_cast<std::uint32_t>(blended_floats(texture, taps, texels, channel));
  return texture.sampler.reads_fractions ? blended_integers(texture.format, taps, texels, channel)
                                         : unfiltered(texture, texels[0][channel]);
}

}  // namespace cugrade::emulator
