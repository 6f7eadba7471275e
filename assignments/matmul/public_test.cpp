#include "multiplying.hpp"

TEST(Example, TwoByThreeTimesThreeByFour) {
  const auto a = cugrade::input<float>({1, 2, 3, 4, 5, 6}, 3);
  const auto b = cugrade::input<float>({1, 0, 2, 1, 0, 1, 1, 3, 2, 1, 0, 2}, 4);
  auto c = cugrade::output<float>({2, 4});
  cugrade::call_on_device("matmul", a, b, c, 2, 3, 4);
  EXPECT_THAT(c, cugrade::Equals(std::vector<float>{7, 5, 4, 13, 16, 11, 13, 31}));
}

TEST(Small, Square) { expect_product(64, 64, 64); }

TEST(Small, Ragged) { expect_product(37, 70, 45); }

TEST(Counted, WholeTiles) { expect_product(128, 128, 128); }

TEST(Speed, Square) {
  constexpr int size = 1536;
  const Product product(size, size, size);
  const auto expected_at = [&](std::size_t index) { return product.expected_at(index); };
  EXPECT_THAT(product.c,
              cugrade::IsCloseAtSamples(product.c.size(), expected_at, cugrade::tolerance_for_sum(size)));
}
