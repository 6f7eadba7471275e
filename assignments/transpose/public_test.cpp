#include "transposing.hpp"

TEST(Example, ThreeByFour) {
  const auto in = cugrade::input<float>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 4);
  auto out = cugrade::output<float>({4, 3});
  cugrade::call_on_device("transpose", in, out, 3, 4);
  EXPECT_THAT(out, cugrade::Equals(std::vector<float>{1, 5, 9, 2, 6, 10, 3, 7, 11, 4, 8, 12}));
}

TEST(Small, Square) { expect_transposed(64, 64); }

TEST(Small, RaggedAndWide) { expect_transposed(37, 70); }

TEST(Counted, WholeTiles) { expect_transposed(128, 192); }

TEST(Speed, Square) { expect_transposed(4096, 4096); }
