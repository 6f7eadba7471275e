#pragma once

#include <cugrade/test.hpp>
#include <vector>

/// Counts n bytes, each from `lowest` to `highest`.
inline void expect_counts(int n, int lowest = 0, int highest = 255) {
  const auto bytes = cugrade::random<unsigned char>(n, lowest, highest);
  std::vector<unsigned> expected(256);
  for (const unsigned char byte : bytes) ++expected[byte];

  auto counts = cugrade::output<unsigned>(256);
  cugrade::call_on_device("histogram", bytes, counts, n);
  EXPECT_THAT(counts, cugrade::Equals(expected));
}
