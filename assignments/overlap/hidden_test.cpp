#include "stepping.hpp"

TEST(Small, EmptyThenFewerNumbersThanPieces) {
  cugrade::hint("A piece may be empty, and a launch of no blocks is an error.");
  for (const int count : {0, 1, 3, 5}) expect_steps_of(count, 100);
}

TEST(Small, OnePastWholeBlocks) { expect_steps_of(1024 * cugrade::random_number(17, 21) + 1, 20); }

TEST(Large, TwoMillion) {
  cugrade::large_test();
  expect_steps_of(2'000'000, 5);
}
