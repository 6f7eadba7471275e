#pragma once

#include <cstddef>
#include <vector>

#include "feedback/wrong_results.hpp"

namespace cugrade::testkit {

/// `wrong` has at least one element set. `columns` is above 0 for a matrix.
feedback::Pattern pattern_of(const std::vector<bool>& wrong, std::size_t columns);

}  // namespace cugrade::testkit
