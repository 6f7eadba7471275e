#include "summing.hpp"

TEST(Example, SevenValues) { expect_sum_of({1, 2, 4, 8, 16, 32, 64}); }

TEST(Small, PowerOfTwo) { expect_sum(4096, 100); }

TEST(Small, RaggedLength) { expect_sum(10'007, 100); }

TEST(Small, TotalNeeds64Bits) {
  cugrade::hint("Two of these values can overflow an unsigned. Keep every partial sum in 64 bits.");
  expect_sum(5000);
}

TEST(Counted, HalfAMillion) { expect_sum(1 << 19, 100); }

TEST(Speed, ThirtyMillion) { expect_sum(1 << 25); }
