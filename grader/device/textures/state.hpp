#pragma once

// An array is an allocation of device memory whose address the program never learns. Its rows have no gaps.

#include "device/textures/api.hpp"
#include "emulator/texture.hpp"

namespace cugrade::device {

struct Array {
  protocol::ArrayShape shape;
  emulator::TexelFormat format;
  emulator::TexelBox box;
  /// A cubemap has six for each of its own.
  std::uint32_t layers = 1;
  /// Its mipmapped array frees it.
  bool is_a_level = false;
};

struct TextureState {
  std::map<Handle, Array> arrays;
  std::map<Handle, std::vector<Handle>> mipmaps;
  /// Of the objects that the program has not destroyed.
  std::map<Handle, std::string> descriptions;
  Handle arrays_made = 0;
  Handle objects_made = 0;

  // These throw EndCall if there is none.
  const Array& array(Handle handle) const;
  const std::vector<Handle>& levels_of(Handle mipmap) const;
};

/// Made at its first use.
TextureState& textures_of(Context& context);

/// Throws EndCall if no texel can have them.
emulator::TexelFormat format_of(const protocol::Channels& channels);

}  // namespace cugrade::device
