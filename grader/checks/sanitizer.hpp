#pragma once

// NVIDIA's compute-sanitizer, for programs that the emulator cannot run.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "checks/check.hpp"
#include "runs/worker.hpp"

namespace cugrade::checks {

struct SanitizerReport {
  std::vector<Finding> findings;
  /// Why the findings may not be all: a clause with no full stop. Empty if every tool ran to its end.
  std::string obstacle;
};

/// Reads one tool's log. A finding is placed at its innermost frame in one of `files`.
SanitizerReport read_sanitizer_log(std::string_view log, const std::vector<std::string>& files);

/// Runs the spec's work on the grade's card, under each tool that can find one of `kinds`.
SanitizerReport sanitize(const std::vector<FindingKind>& kinds, const Context& context,
                         const runs::Spec& work);

}  // namespace cugrade::checks
