#include "counting.hpp"

TEST(Small, NothingThenOneThenThree) {
  for (const int n : {0, 1, 3}) expect_counts(n);
}

TEST(Small, OnePastABlock) {
  for (const int n : {1025, 8194}) expect_counts(n);
  expect_counts(517, 0, 0);
}

TEST(Small, AllTheSameByte) { expect_counts(70'002, 255, 255); }

TEST(Large, MoreBytesThanThreads) {
  cugrade::large_test();
  expect_counts(4096 * cugrade::random_number(260, 270) + 4095);
}

// Even a thousand blocks each count more of these than 16 bits hold.
TEST(Large, SeventyMillionEqualBytes) {
  cugrade::large_test();
  cugrade::hint("Does the grid cover all of the bytes? Can each private count hold all that its block sees?");
  constexpr unsigned n = 70'000'000;
  const auto byte = cugrade::random_number<unsigned char>(1, 254);
  std::vector<unsigned> expected(256);
  expected[byte] = n;
  expect_counts_of(std::vector<unsigned char>(n, byte), expected);
}
