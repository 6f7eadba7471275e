#include "counting.hpp"

TEST(Example, EightBytes) {
  std::vector<unsigned> expected{1, 3, 0, 2, 0, 0, 0, 2};
  expected.resize(256);
  expect_counts_of({3, 1, 7, 1, 0, 3, 1, 7}, expected);
}

TEST(Small, LowercaseLetters) { expect_counts(4096, 'a', 'z'); }

TEST(Small, AnyBytesOfARaggedLength) { expect_counts(20'003); }

TEST(Counted, TwoMebibytes) { expect_counts(1 << 21); }

TEST(Speed, SixtyFourMebibytes) { expect_counts(1 << 26); }
