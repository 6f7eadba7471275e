#pragma once

#include <vector>

#include "checks/check.hpp"
#include "runs/worker.hpp"

namespace cugrade::checks {

struct SafetyAudit {
  /// One for each cause, in the order they were met, as text that is safe to show.
  std::vector<Finding> findings;
  /// What kept the program from running to its end, if it is the program's fault. It is among the findings.
  std::optional<Finding> fatal;
};

/// Reads what the checkers saw in one run.
SafetyAudit audit_safety(const runs::Execution& execution);

/// All that the assignment's `safety` checks charge, by the emulator's runs.
std::vector<Finding> charged_faults(Context context);

/// Whether some `safety` check would charge a fault of that kind.
bool would_charge(FindingKind kind, const Assignment& assignment);

Verdict judge(const SafetySpec& spec, const Context& context);

}  // namespace cugrade::checks
