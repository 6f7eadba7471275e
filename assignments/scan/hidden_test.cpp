#include "scanning.hpp"

TEST(Small, NothingThenOneThenThree) {
  for (const int n : {0, 1, 3}) expect_running_totals(n, 1, 1000);
}

TEST(Small, OnePastAWarpBlockOrChunk) {
  for (const int n : {33, 257, 1025, 8193}) expect_running_totals(n);
}

TEST(Medium, TotalsNearBothLimitsOfAnInt) {
  expect_running_totals(1024 * cugrade::random_number(70, 78) + 1023, 0, 50'000);
  expect_running_totals(20'002, -200'000, 0);
}

TEST(Large, MoreChunksThanABlockHasThreads) {
  cugrade::large_test();
  cugrade::hint("There are more totals here than a block has threads. Does the middle step scan them all?");
  expect_running_totals(8192 * cugrade::random_number(1026, 1030) + 1);
}
