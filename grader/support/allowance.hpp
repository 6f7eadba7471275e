#pragma once

#include <cmath>
#include <cstddef>

#include "support/files.hpp"

namespace cugrade {

/// What a container or a batch job may use of its machine, by its control groups.
struct Allowance {
  double cores = INFINITY;
  double memory_mb = INFINITY;

  /// How many of `cores_in_reach` are worth keeping busy: at least one.
  std::size_t jobs_on(std::size_t cores_in_reach) const;
};

/// This process's. `root` stands for / in tests.
Allowance read_allowance(const Path& root = "/");

}  // namespace cugrade
