#pragma once

#include <optional>
#include <string>

#include "runs/worker.hpp"
#include "score/finding.hpp"

namespace cugrade::runs {

/// Why a run gave no result to judge.
struct EarlyEnd {
  /// The student's fault, unless there is a reason for `pending`; then it is at most something to show.
  std::optional<Finding> finding;
  /// One sentence. Not empty if the points cannot be decided here.
  std::string pending;

  bool is_pending() const { return !pending.empty(); }
};

/// Explains a signal, a time-out, a limit, a stop by the runtime, or an obstacle such as a failed card.
/// Empty if the program came to its own end, with whatever exit status.
std::optional<EarlyEnd> early_end_of(const Execution& execution);

/// For an emulator's worker whose calls all returned: why that is still no pass. Empty if the record is whole
/// and nothing stopped the program.
std::optional<EarlyEnd> early_end_in_record(const Execution& execution);

/// The first thing that the emulator saw which can fault on a card, such as an access out of bounds.
std::optional<Finding> first_fault(const protocol::RuntimeReport& report);

}  // namespace cugrade::runs
