#pragma once

// Findings from the log of NVIDIA's compute-sanitizer.

#include <string>
#include <string_view>
#include <vector>

#include "score/finding.hpp"

namespace cugrade::feedback {

struct SanitizerReport {
  std::vector<Finding> findings;
  /// Why the findings may not be all: a clause with no full stop. Empty if every tool ran to its end.
  std::string obstacle;
};

/// Reads one tool's log. A finding is placed at its innermost frame in one of `files`.
SanitizerReport read_sanitizer_log(std::string_view log, const std::vector<std::string>& files);

}  // namespace cugrade::feedback
