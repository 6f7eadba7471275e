#pragma once

#include "protocol/link_messages.hpp"

namespace cugrade::guest {

/// Finds the PTX for the oldest architecture in what nvcc passes to __cudaRegisterFatBinary.
protocol::AddBinary binary_in(const void* wrapper);

}  // namespace cugrade::guest
