#include "halves.hpp"

TEST(Small, OneElement) { random_product(1, 1, 1).expect_all(); }

TEST(Small, OnePastATile) { random_product(129, 33, 65).expect_all(); }

TEST(Small, LongestSides) {
  cugrade::hint("Any side can be 4,096 long. Do the grid and the loop over tiles cover all of it?");
  random_product(4096, 2, 3).expect_all();
  random_product(3, 2, 4096).expect_all();
  random_product(2, 4096, 3).expect_all();
}
