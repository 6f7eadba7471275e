#pragma once

// NVIDIA's compute-sanitizer, for programs that the emulator cannot run.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "checks/check.hpp"
#include "feedback/sanitizer_log.hpp"
#include "runs/worker.hpp"

namespace cugrade::checks {

using feedback::SanitizerReport;

/// Runs the spec's work on the grade's card, under each tool that can find one of `kinds`.
SanitizerReport sanitize(const std::vector<FindingKind>& kinds, const Context& context,
                         const runs::Spec& work);

}  // namespace cugrade::checks
