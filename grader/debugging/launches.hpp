#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "debugging/atlas.hpp"

namespace cugrade::debugging {

/// "32 x 8 threads".
std::string shape_of(const protocol::Extent& shape, std::string_view noun);

/// A line for each of the first launches. Those that repeat share one.
std::vector<std::string> launches_in(const trail::Trail& outline, const Atlas& atlas);

}  // namespace cugrade::debugging
