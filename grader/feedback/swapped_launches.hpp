#pragma once

// `<<<threads, blocks>>>` is often a valid launch, and then only its effects show in a run. The student's own
// names tell it apart. That is a guess, so it is a warning, and given only once something has gone wrong.

#include <vector>

#include "score/finding.hpp"
#include "support/files.hpp"

namespace cugrade::feedback {

/// Whether a launch with its sizes swapped could have led to this.
bool may_follow_a_swapped_launch(const Finding& finding);

std::vector<Finding> swapped_launches_in(const FileSet& sources);

}  // namespace cugrade::feedback
