#include "sums.hpp"

TEST(Sums, OneElement) { expect_right_sums(1); }

TEST(Sums, LengthIsNotAMultipleOfTheBlock) { expect_right_sums(cugrade::random_number(40, 80) * 256 + 3); }

TEST(Sums, MoreThan1024FullBlocks) {
  cugrade::large_test();
  expect_right_sums(1'050'001);
}
