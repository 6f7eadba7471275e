#include "summing.hpp"

TEST(Small, NothingThenOneThenThree) {
  for (const int n : {0, 1, 3}) expect_sum(n, 100);
}

TEST(Small, OnePastAWarpOrABlock) {
  for (const int n : {33, 257, 1025, 8193, 8194}) expect_sum(n, 100);
}

TEST(Medium, ManyBlocksOfLargeValues) { expect_sum(4096 * cugrade::random_number(66, 70) + 4095); }

// The total is odd and above 2^53, so no double holds it.
TEST(Large, MillionsOfLargeValues) {
  cugrade::large_test();
  cugrade::hint("Does the grid cover millions of values? Is every partial sum an unsigned long long?");
  auto values = cugrade::random<unsigned>(4096 * 1030 + 1, largest_value / 2, largest_value);
  if (std::accumulate(values.begin(), values.end(), 0U) % 2 == 0) values.back() ^= 1;
  expect_sum_of(values);
}
