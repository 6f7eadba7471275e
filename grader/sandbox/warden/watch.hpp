#pragma once

#include <sys/types.h>

#include <optional>

#include "sandbox/ledger.hpp"

namespace cugrade::sandbox {

/// Has the kernel report the child's threads, faults and exit, where it allows that. Limits hold without
/// this, but a stack overflow is then just a crash, and a limit passed for an instant can go unseen.
void trace(pid_t child);

/// Enforces the limits until the child, its process group and its companion (0 for none) are gone, then
/// writes the outcome. `folder_bytes_before` is what the folder held before the child started. SIGCHLD must
/// be blocked.
void watch(pid_t child, pid_t companion, const Plan& plan, std::optional<std::size_t> folder_bytes_before,
           Ledger& ledger);

}  // namespace cugrade::sandbox
