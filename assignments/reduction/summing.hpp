#pragma once

#include <cugrade/test.hpp>
#include <limits>
#include <numeric>
#include <vector>

constexpr unsigned largest_value = std::numeric_limits<unsigned>::max();

inline void expect_sum_of(const std::vector<unsigned>& values) {
  const std::vector expected{std::accumulate(values.begin(), values.end(), 0ULL)};
  auto total = cugrade::output<unsigned long long>(1);
  cugrade::call_on_device("sum", values, total, static_cast<int>(values.size()));
  EXPECT_THAT(total, cugrade::Equals(expected));
}

inline void expect_sum(int n, unsigned largest = largest_value) {
  expect_sum_of(cugrade::random<unsigned>(n, 1, largest));
}
