#pragma once

#include <cugrade/test.hpp>
#include <limits>
#include <numeric>
#include <vector>

inline void expect_sum(int n, unsigned largest = std::numeric_limits<unsigned>::max()) {
  const auto values = cugrade::random<unsigned>(n, 1, largest);
  const std::vector expected{std::accumulate(values.begin(), values.end(), 0ULL)};
  auto total = cugrade::output<unsigned long long>(1);
  cugrade::call_on_device("sum", values, total, n);
  EXPECT_THAT(total, cugrade::Equals(expected));
}
