#include "measuring.hpp"

TEST(RoundTrip, OneNumber) { expect_numbers_come_back(1); }

TEST(RoundTrip, OnePastAThousandBlocks) {
  cugrade::large_test();
  expect_numbers_come_back(cugrade::random_number(257, 270) * 1024 + 1);
}

TEST(Pinned, ManyPages) { expect_pinned(cugrade::random_number(20'000, 30'000)); }

TEST(Arithmetic, SmallCopy) {
  const int n = cugrade::random_number(3, 200);
  expect_bandwidth("copy_bandwidth", n, 0.004F, n * 1e-3);
}

TEST(Arithmetic, MoreBytesThanAnIntCanCount) {
  const int n = cugrade::random_number(1'900'000'000, 2'000'000'000);
  expect_bandwidth("copy_bandwidth", n, 250, n * 16e-9);
  expect_bandwidth("kernel_bandwidth", n, 12.5F, n * 64e-8);
}
