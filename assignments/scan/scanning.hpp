#pragma once

#include <cugrade/test.hpp>
#include <numeric>
#include <vector>

// No total of the longest input overflows, and the totals drift upward, so that a lost chunk shows.
inline void expect_running_totals(int n, int lowest = -10, int highest = 30) {
  const auto in = cugrade::random<int>(n, lowest, highest);
  std::vector<int> expected(n);
  std::partial_sum(in.begin(), in.end(), expected.begin());

  auto out = cugrade::output<int>(n);
  cugrade::call_on_device("scan", in, out, n);
  EXPECT_THAT(out, cugrade::Equals(expected));
}
