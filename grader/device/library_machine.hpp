#pragma once

// Runs a library's job on the device's memory, where it meets what a kernel would: the padding beside an
// allocation, a fault beyond it, the checkers, the counters and the budget.

#include <span>
#include <string>

#include "device/context.hpp"
#include "libraries/job.hpp"

namespace cugrade::device {

/// For queued work. `name` and `stack` are of the program's call. A fault becomes the sticky error, or is
/// thrown as Stopped.
std::string run_library_job(Context& context, const libraries::Job& job, std::span<const std::byte> deposit,
                            const std::string& name, const protocol::HostStack& stack);

}  // namespace cugrade::device
