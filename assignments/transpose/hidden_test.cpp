#include "transposing.hpp"

TEST(Small, EmptyThenOneElement) {
  expect_transposed(0, 5);
  expect_transposed(5, 0);
  expect_transposed(1, 1);
}

TEST(Small, OneRowThenThreeColumns) {
  expect_transposed(1, 131);
  expect_transposed(131, 3);
}

// A block that loops over tiles comes to a second one only if there are many.
TEST(Small, ManyTilesInOneRow) { expect_transposed(1, 20'000); }

TEST(Small, OnePastATile) { expect_transposed(65, 33); }

// Code that moves four elements at a time takes other paths for these.
TEST(Small, RaggedWithMultiplesOfFour) {
  expect_transposed(36, 100);
  expect_transposed(37, 64);
  expect_transposed(64, 37);
}

TEST(Small, RaggedAndTall) { expect_transposed(32 * cugrade::random_number(4, 6) + 31, 50); }

TEST(Large, LongestSides) {
  cugrade::large_test();
  cugrade::hint("A side can be 30,000 long. Does the grid cover all of it?");
  expect_transposed(30'000, 35);
  expect_transposed(35, 30'000);
}
