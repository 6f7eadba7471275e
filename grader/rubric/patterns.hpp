#pragma once

// Folders and shell patterns, as a rubric names them.

#include <string>
#include <vector>

#include "rubric/fields.hpp"

namespace cugrade {

/// A file, a folder or a pattern that cannot leave its folder, with no slash at its end.
std::string read_pattern(const Field& field);

/// What `pattern` names below `root`, with numbers in their order. `*`, `?` and `[...]` match within one part
/// of a path, unless something has that very name. Hidden files and editors' backups are passed over.
std::vector<std::string> paths_matching(const Path& root, const std::string& pattern);

/// The file itself, or every file below the folder, likewise. Too many are an InputError.
std::vector<std::string> files_at(const Path& root, const std::string& path);

}  // namespace cugrade
