#pragma once

#include "protocol/experiment.hpp"
#include "support/files.hpp"

namespace cugrade::runs {

/// The device knows where in a frame or in the library a copy began, and only the library says how large the
/// variable there is. This makes facts of the suspicions that overrun theirs, and drops the innocent ones.
void measure_host_variables(protocol::RuntimeReport& report, const Path& library);

}  // namespace cugrade::runs
