#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rubric/assignment.hpp"

namespace cugrade::authoring {

/// An assignment's files in `assignments/`, `starter/` and `reference/`, by that folder's name.
using Parts = std::map<std::string, FileSet>;

/// The one chosen, else the nearest course upward, else the present folder.
Path root_for_a_new_assignment(const Path& chosen);

/// The folder's own name, with a hyphen for each letter that an assignment's cannot hold.
std::string name_after(const Path& folder);

/// An InputError if it is no name for an assignment, or is taken.
void require_a_free_name(const Path& root, const std::string& name);

/// Returns the names of the files that it wrote below `root`.
std::vector<std::string> add_parts(const Path& root, const std::string& name, const Parts& parts);

/// Adds a working assignment to the course at `root`, making the course if there is none: a copy of
/// `example`, or else a small kernel exercise. Returns the new files, relative to `root`. Overwrites nothing.
std::vector<std::string> add_assignment(const Path& root, const std::string& name,
                                        const std::optional<Assignment>& example);

}  // namespace cugrade::authoring
