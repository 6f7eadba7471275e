#pragma once

// Host code can name a __device__ or __constant__ variable, but it reaches only a stand-in that nvcc makes.
// This tells the device of the stand-ins that have changed.

#include <cstddef>

#include "protocol/experiment.hpp"

namespace cugrade::guest {

void add_stand_in(const char* start, std::size_t size, const char* name);

/// Call it before each launch. It looks at the first few, and ever more rarely after them.
void report_changed_stand_ins(const protocol::HostStack& launch_stack);

}  // namespace cugrade::guest
