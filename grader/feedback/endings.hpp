#pragma once

// How a process ended, in words.

#include <string>

#include "sandbox/outcome.hpp"
#include "score/finding.hpp"

namespace cugrade::feedback {

/// What follows "the program": "exited with status 1", "used more than 2048 MB of memory".
std::string describe(const sandbox::Outcome& outcome);

/// A `crash`, `timeout` or `limit` finding with a hint, for an ending that is the program's fault.
Finding finding_for(const sandbox::Outcome& outcome);

}  // namespace cugrade::feedback
