#include "multiplying.hpp"

TEST(Small, EmptyThenOneElement) {
  expect_product(0, 4, 5);
  expect_product(5, 4, 0);
  expect_product(1, 1, 1);
}

TEST(Small, InnerIsThreeThenZero) {
  expect_product(70, 3, 35);
  cugrade::hint("When `inner` is 0, every element of c is a sum of nothing, which is 0.");
  expect_product(3, 0, 3);
}

TEST(Small, OnePastATile) { expect_product(33, 65, 65); }

TEST(Small, RowTimesColumn) { expect_product(1, 32 * cugrade::random_number(6, 8) + 31, 1); }

TEST(Large, LongestSides) {
  cugrade::large_test();
  cugrade::hint("Any side can be 30,000 long. Do the grid and the loop over tiles cover all of it?");
  expect_product(30'000, 2, 3);
  expect_product(3, 2, 30'000);
  expect_product(2, 30'000, 3);
}
