#pragma once

#include <string>
#include <vector>

#include "rubric/assignment.hpp"

namespace cugrade::authoring {

/// One sentence for each hidden test, hidden case or file of the reference that can be read in `handout`.
/// It goes by content, so a copy is found under any name and with any spacing.
std::vector<std::string> leaks_in(const FileSet& handout, const Assignment& assignment);

}  // namespace cugrade::authoring
