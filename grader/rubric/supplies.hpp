#pragma once

// From what `supplied` names to the files that a build and a run get.

#include <vector>

#include "rubric/assignment.hpp"

namespace cugrade {

/// Adds to `supplied`, `library` and `data`. A folder or a pattern leaves out `students_files`.
/// With no starter folder, each entry is taken for a file.
void add_supplies(const std::vector<Field>& entries, const std::vector<std::string>& students_files,
                  Assignment& assignment);

/// Appends the names that `names` lacks.
void add_missing(std::vector<std::string>& names, const std::vector<std::string>& more);

}  // namespace cugrade
