#pragma once

// What `ptxas --verbose` says of each function.

#include <string>
#include <string_view>

namespace cugrade::toolchain {

/// The lines to add to the PTX; see support/ptx_notes.hpp.
std::string notes_for_the_device(std::string_view ptxas_output, int compute_capability);

/// Only the errors and warnings.
std::string without_resource_usage(std::string_view ptxas_output);

}  // namespace cugrade::toolchain
