#pragma once

#include <cstdint>

namespace cugrade::guest {

/// Comes from which thread started this one, and from how many that one had started before. So it is the same
/// in every run, whichever thread gets ahead. The first thread's is 0.
std::uint64_t thread_name();

}  // namespace cugrade::guest
