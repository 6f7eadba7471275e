#pragma once

// The device can see that the host was given wrong bytes, but not whether the program uses them. So the
// program runs again with other bytes in their place. If it then prints or returns something else, it does.

#include <vector>

#include "runs/service.hpp"

namespace cugrade::checks {

/// What becomes of the suspicions in `record`, which is of a run of `spec` under the checkers.
std::vector<Finding> try_suspicions(const runs::Record& record, runs::Spec spec, runs::Service& service);

}  // namespace cugrade::checks
