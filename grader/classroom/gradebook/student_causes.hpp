#pragma once

#include <algorithm>
#include <vector>

#include "feedback/causes.hpp"

namespace cugrade::classroom {

/// Why the score lost points, with the first cause first. A row for `@race` reaches those who have it here.
inline std::vector<Finding> one_cause_of_each_kind(const Score& score) {
  std::vector<Finding> causes;
  for (const feedback::Cause& cause : feedback::causes_of(score)) {
    if (!cause.finding.advisory && std::ranges::count(causes, cause.finding.kind, &Finding::kind) == 0)
      causes.push_back(cause.finding);
  }
  return causes;
}

}  // namespace cugrade::classroom
