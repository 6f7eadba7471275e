#pragma once

// Some mistakes leave no trace in the compiled code: an early `return` compiles just as an `if` around the
// rest does. The student's text tells them apart, so it may sharpen a finding's words, and never a point.

#include <vector>

#include "score/finding.hpp"
#include "support/files.hpp"

namespace cugrade::feedback {

/// Replaces a general hint where the text shows the mistake behind a finding.
void add_clues_from_source(std::vector<Finding>& findings, const FileSet& sources);

}  // namespace cugrade::feedback
