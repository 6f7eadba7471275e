#pragma once

#include <driver_types.h>

#include "protocol/texture_commands.hpp"

namespace cugrade::guest {

inline protocol::Channels channels_of(const cudaChannelFormatDesc& format) {
  return {{format.x, format.y, format.z, format.w}, format.f};
}

}  // namespace cugrade::guest
