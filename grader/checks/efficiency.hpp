#pragma once

#include "checks/check.hpp"

namespace cugrade::checks {

Verdict judge(const EfficiencySpec& spec, const Context& context);

struct BoundedCount {
  Metric metric = Metric::sectors_per_request;
  double measured = 0;
  /// Empty if it depends on a reference, and there is none.
  std::optional<double> limit;
};

/// One for each bound; none if the workload's results are wrong.
std::vector<BoundedCount> bounded_counts(const EfficiencySpec& spec, const Context& context);

}  // namespace cugrade::checks
