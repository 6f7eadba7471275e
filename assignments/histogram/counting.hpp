#pragma once

#include <cugrade/test.hpp>
#include <vector>

inline void expect_counts_of(const std::vector<unsigned char>& bytes, const std::vector<unsigned>& expected) {
  auto counts = cugrade::output<unsigned>(256);
  cugrade::call_on_device("histogram", bytes, counts, static_cast<int>(bytes.size()));
  EXPECT_THAT(counts, cugrade::Equals(expected));
}

/// Counts n bytes, each from `lowest` to `highest`.
inline void expect_counts(int n, int lowest = 0, int highest = 255) {
  const auto bytes = cugrade::random<unsigned char>(n, lowest, highest);
  std::vector<unsigned> expected(256);
  for (const unsigned char byte : bytes) ++expected[byte];
  expect_counts_of(bytes, expected);
}
