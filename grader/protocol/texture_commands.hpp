#pragma once

// Arrays, and the objects through which kernels reach them. Enums are the API's own numbers.

#include "protocol/commands.hpp"

namespace cugrade::protocol {

/// A cudaChannelFormatDesc.
struct Channels {
  std::array<std::int32_t, 4> bits{};
  std::uint32_t kind = 0;

  static auto members(auto& self) { return std::tie(self.bits, self.kind); }
};

/// What the program asks for, and what it is told.
struct ArrayShape {
  Channels channels;
  std::uint32_t flags = 0;
  /// In texels or layers; 0 for a dimension that it lacks.
  Size3 extent{};

  static auto members(auto& self) { return std::tie(self.channels, self.flags, self.extent); }
};

struct AllocateArray {
  static constexpr CallClass call_class = CallClass::allocation;

  /// Empty if the program's format is null.
  std::optional<ArrayShape> shape;
  /// Of a mipmapped array.
  std::optional<std::uint32_t> levels;

  static auto members(auto& self) { return std::tie(self.shape, self.levels); }
};

struct FreeArray {
  static constexpr CallClass call_class = CallClass::free;

  Handle array = 0;
  bool is_mipmapped = false;

  static auto members(auto& self) { return std::tie(self.array, self.is_mipmapped); }
};

/// The result is an array's ArrayShape, or the array that is a level of a mipmapped one.
struct AskArray {
  static constexpr CallClass call_class = CallClass::query;

  Handle array = 0;
  std::optional<std::uint32_t> level;

  static auto members(auto& self) { return std::tie(self.array, self.level); }
};

/// A cudaResourceDesc.
struct TextureResource {
  std::uint32_t type = 0;
  /// Or the array's handle.
  Address address = 0;
  Channels channels;
  /// In bytes for a linear resource, and else in texels.
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::uint64_t pitch = 0;

  static auto members(auto& self) {
    return std::tie(self.type, self.address, self.channels, self.width, self.height, self.pitch);
  }
};

/// A cudaTextureDesc.
struct Sampling {
  std::array<std::uint32_t, 3> addressing{};
  std::uint32_t filter = 0;
  std::uint32_t level_filter = 0;
  std::uint32_t read_mode = 0;
  bool is_normalised = false;
  bool is_srgb = false;
  bool is_seamless = false;
  std::uint32_t anisotropy = 0;
  std::array<float, 4> border{};
  /// The bias, the lowest and the highest.
  std::array<float, 3> levels{};

  static auto members(auto& self) {
    return std::tie(self.addressing, self.filter, self.level_filter, self.read_mode, self.is_normalised,
                    self.is_srgb, self.is_seamless, self.anisotropy, self.border, self.levels);
  }
};

/// A cudaResourceViewDesc. The ranges include their ends.
struct TextureView {
  std::uint32_t format = 0;
  std::array<std::uint32_t, 2> levels{};
  std::array<std::uint32_t, 2> layers{};

  static auto members(auto& self) { return std::tie(self.format, self.levels, self.layers); }
};

struct CreateTexture {
  static constexpr CallClass call_class = CallClass::query;

  bool is_surface = false;
  std::optional<TextureResource> resource;
  std::optional<Sampling> sampling;
  std::optional<TextureView> view;
  /// The program's own structs, which AskTexture gives back.
  std::string description;

  static auto members(auto& self) {
    return std::tie(self.is_surface, self.resource, self.sampling, self.view, self.description);
  }
};

struct AskTexture {
  static constexpr CallClass call_class = CallClass::query;

  Handle texture = 0;

  static auto members(auto& self) { return std::tie(self.texture); }
};

struct DestroyTexture {
  static constexpr CallClass call_class = CallClass::free;

  Handle texture = 0;

  static auto members(auto& self) { return std::tie(self.texture); }
};

}  // namespace cugrade::protocol
