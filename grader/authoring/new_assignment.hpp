#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rubric/assignment.hpp"

namespace cugrade::authoring {

/// Adds a working assignment to the course at `root`, making the course if there is none: a copy of
/// `example`, or else a small kernel exercise. Returns the new files, relative to `root`. Overwrites nothing.
std::vector<std::string> add_assignment(const Path& root, const std::string& name,
                                        const std::optional<Assignment>& example);

}  // namespace cugrade::authoring
