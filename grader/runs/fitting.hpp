#pragma once

// Fits a test's arguments to the parameters that the student declared. What comes out is all that a worker
// needs: buffers, and bytes with links to say where addresses go.

#include <optional>

#include "protocol/invocation.hpp"
#include "runs/dwarf_functions.hpp"

namespace cugrade::runs {

/// Empty if the function cannot take these arguments, or does not return what is wanted.
std::optional<protocol::Invocation> fitted(protocol::Invocation invocation, const Function& function);

}  // namespace cugrade::runs
