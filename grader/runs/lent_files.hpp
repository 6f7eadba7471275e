#pragma once

// A run finds the course's data in its folder as links, and the sandbox lets it read just what they lead to.

#include <map>
#include <string>
#include <vector>

#include "rubric/assignment.hpp"

namespace cugrade::runs {

/// Each file's name in the run's folder, and its whole path.
using LentFiles = std::map<std::string, std::string>;

/// What every run of the assignment finds.
LentFiles data_of(const Assignment& assignment);

/// What the sandbox must show: a folder that holds nothing else, or else the files one by one.
std::vector<Path> places_of(const LentFiles& files);

/// Call it once the run's own files are written. Those stay as they are.
void link_into(const Path& folder, const LentFiles& files);

/// Changes when one of the files does.
std::string stamp_of_all(const LentFiles& files);

}  // namespace cugrade::runs
