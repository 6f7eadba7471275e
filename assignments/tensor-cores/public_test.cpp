#include "halves.hpp"

TEST(Example, TwoByThreeTimesThreeByTwo) {
  HalfProduct({1, 2, 3, 4, 5, 6}, {1, 0, 2, 1, 0, 3}, 3).expect_all();
}

TEST(Small, WholeTiles) { random_product(128, 128, 128).expect_all(); }

TEST(Small, Ragged) { random_product(37, 70, 45).expect_all(); }

TEST(Speed, Square) {
  const HalfProduct product = random_product(2048, 2048, 2048);
  const auto expected_at = [&](std::size_t index) { return product.expected_at(index); };
  EXPECT_THAT(product.c, cugrade::IsCloseAtSamples(product.c.size(), expected_at, {0, 1e-5}));
}
