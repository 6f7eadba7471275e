#pragma once

// Texture and surface objects. Their texels lie in ordinary device memory, so the checkers see every fetch.

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "emulator/memory.hpp"

namespace cugrade::emulator {

struct TexelFormat {
  /// As cudaChannelFormatKind.
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, floating };

  Kind kind = Kind::floating;
  /// 1, 2 or 4 of each.
  std::uint8_t channel_bytes = 4;
  std::uint8_t channels = 1;

  std::uint32_t size() const { return std::uint32_t{channel_bytes} * channels; }
};

/// One level of detail. Its layers, or a cubemap's faces, follow one another.
struct TexelBox {
  Address address = 0;
  /// In texels; 1 for a dimension that it lacks.
  std::array<std::uint32_t, 3> size{1, 1, 1};
  std::size_t row_pitch = 0;

  Address row_at(std::uint64_t y, std::uint64_t z, std::uint64_t layer) const {
    return address + ((layer * size[2] + z) * size[1] + y) * row_pitch;
  }
};

/// As cudaTextureAddressMode.
enum class Addressing : std::uint8_t { wrap, clamp, mirror, border };

struct Sampler {
  std::array<Addressing, 3> addressing{};
  bool is_linear = false;
  /// Integers are read as fractions of their largest value.
  bool reads_fractions = false;
  /// Coordinates run from 0 to 1.
  bool is_normalised = false;
  bool blends_levels = false;
  std::array<float, 4> border{};
  float level_bias = 0;
  float lowest_level = 0;
  float highest_level = 0;
};

struct Texture {
  TexelFormat format;
  /// At least one.
  std::vector<TexelBox> levels;
  /// A cubemap has six for each of its own.
  std::uint32_t layers = 1;
  Sampler sampler;
};

/// By the handle that kernels are given. A surface is a texture whose sampler is not used.
using Textures = std::map<std::uint64_t, Texture>;

}  // namespace cugrade::emulator
