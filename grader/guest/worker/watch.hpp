#pragma once

// Keeps the Notes: where the submission crashed, and where it spends its time. The sandbox enforces the
// limits. The clock here counts only the submission's own host code, so it can end an endless loop long
// before a limit that must leave time for emulated kernels.

#include "guest/worker/library.hpp"

namespace cugrade::guest {

void note_crashes();

/// Starts the clock afresh on this thread. The process ends when it reaches `own_code_seconds`, unless that
/// is 0.
void watch(const Library& library, double own_code_seconds);

}  // namespace cugrade::guest
