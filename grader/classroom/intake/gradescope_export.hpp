#pragma once

// Gradescope's "Export Submissions": a folder for each submission, and a file that says whose each one is.

#include <vector>

#include "classroom/intake/entry_name.hpp"

namespace cugrade::classroom {

inline constexpr const char* gradescope_metadata = "submission_metadata.yml";

/// One for each member of each submission; none if the folder is no such export.
std::vector<EntryName> gradescope_entries_in(const Path& folder);

}  // namespace cugrade::classroom
