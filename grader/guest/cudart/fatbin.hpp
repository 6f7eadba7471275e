#pragma once

#include <vector>

#include "protocol/link_messages.hpp"

namespace cugrade::guest {

/// Where the PTX is in what nvcc registers: one file's, or that of each file that was compiled separately.
std::vector<protocol::AddBinary> binaries_in(const void* wrapper);

}  // namespace cugrade::guest
