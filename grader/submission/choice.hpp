#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "submission/contents.hpp"

namespace cugrade::submission {

/// For one of the wanted names, the path of the file that the student meant. Refuses rather than guess
/// between two.
std::string choose_file(Contents& contents, const std::string& name, const std::vector<std::string>& wanted,
                        const FileSet& starter);

/// The paths that end in `name`, in any letter case.
std::vector<std::string> paths_named(const std::vector<std::string>& paths, const std::string& name);

bool same_but_for_spaces(std::string_view one, std::string_view other);

}  // namespace cugrade::submission
