#pragma once

// Which texels a fetch reads, and what it makes of them. NVIDIA documents only that weights have 8 bits of
// fraction. The rest was measured on an H100, and gives its results bit for bit.

#include <algorithm>
#include <cmath>
#include <span>

#include "emulator/texture.hpp"

namespace cugrade::emulator {

/// One lane's fetch.
struct SamplePoint {
  std::array<float, 3> at{};
  std::array<std::int32_t, 3> offset{};
  std::uint32_t layer = 0;
  float level = 0;
};

/// The address of a texel outside the texture, which has the border's colour.
constexpr Address border_texel = 0;
constexpr std::int32_t whole_weight = 256;

/// Four for each plane, in the order (0, 0), (1, 0), (0, 1), (1, 1). One of no weight is not read.
struct Taps {
  static constexpr unsigned most = 16;

  unsigned count = 0;
  std::array<Address, most> addresses;
  std::array<std::int32_t, most> weights;
};

/// The bits of each channel.
using Texel = std::array<std::uint32_t, 4>;

/// A coordinate in texels. One that is far outside stays so, and wraps to 0.
inline double in_texels(float coordinate, const TexelBox& box, unsigned axis, bool is_normalised) {
  constexpr float farthest = 1 << 24;
  const float finite =
      std::abs(coordinate) >= 0x1p-126F ? std::min(std::max(coordinate, -farthest), farthest) : 0;
  if (!is_normalised) return finite;
  const std::uint32_t longest = axis == 2 ? box.size[2] : std::max(box.size[0], box.size[1]);
  const double steps = longest <= 1 << 13 ? 0x1p21 : longest <= 1 << 16 ? 0x1p22 : 0x1p23;
  return std::floor(finite * steps) * (box.size[axis] / steps);
}

/// Negative for the border.
inline std::int64_t index_within(std::int64_t index, std::int64_t size, Addressing addressing) {
  if (index >= 0 && index < size) return index;
  if (addressing == Addressing::border) return -1;
  if (addressing == Addressing::clamp) return index < 0 ? 0 : size - 1;
  const std::int64_t period = addressing == Addressing::mirror ? 2 * size : size;
  const std::int64_t place = (index % period + period) % period;
  return place < size ? place : period - 1 - place;
}

inline Address texel_at(const Texture& texture, const TexelBox& box, std::array<std::int64_t, 3> index,
                        std::uint32_t layer) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    index[axis] = index_within(index[axis], box.size[axis], texture.sampler.addressing[axis]);
    if (index[axis] < 0) return border_texel;
  }
  return box.row_at(index[1], index[2], layer) + index[0] * texture.format.size();
}

inline Address nearest_texel(const Texture& texture, const TexelBox& box, unsigned dimensions,
                             const SamplePoint& point) {
  std::array<std::int64_t, 3> index{};
  for (unsigned axis = 0; axis < dimensions; ++axis) {
    index[axis] = static_cast<std::int64_t>(
                      std::floor(in_texels(point.at[axis], box, axis, texture.sampler.is_normalised))) +
                  point.offset[axis];
  }
  return texel_at(texture, box, index, point.layer);
}

/// Turns a direction into a face and a place on it.
void project_onto_cube(SamplePoint& point);
/// With the texture's filters, among its levels.
Taps taps_for(const Texture& texture, unsigned dimensions, const SamplePoint& point);
/// The four that a linear filter would read from a plane.
Taps corners_for(const Texture& texture, const SamplePoint& point);

Texel border_of(const Texture& texture);
/// The 32 bits that a kernel gets for a channel.
std::uint32_t unfiltered(const Texture& texture, std::uint32_t bits);
std::uint32_t filtered(const Texture& texture, const Taps& taps, std::span<const Texel> texels,
                       unsigned channel);

}  // namespace cugrade::emulator
