#pragma once

// The words for the emulator's counts.

#include <string>

#include "protocol/experiment.hpp"
#include "rubric/efficiency_spec.hpp"

namespace cugrade::feedback {

/// "18 sectors per request".
std::string quantity(Metric metric, double value);

/// Of a line at which the metric has this value.
Finding finding_for(Metric metric, double value, const protocol::LineCounts& line);
/// The detail under the first line that is blamed for a bound.
std::string whole_run(const Bound& bound, std::uint64_t launches, double measured, double limit);

Finding nothing_to_count();
constexpr const char* too_long_to_count =
    "A kernel ran for too long to be counted. Look for a loop that never ends, or that repeats other "
    "threads' work.";

}  // namespace cugrade::feedback
