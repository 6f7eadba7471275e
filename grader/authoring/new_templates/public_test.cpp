#include "expect.hpp"

// For `cugrade test`: small enough to work by hand, and worth no points.
TEST(Example, FiveElements) {
  auto out = cugrade::output<float>(5);
  cugrade::launch("scale", {2, 4}, std::vector<float>{1, 2, 3, 4, 5}, out, 10.0F, 5);
  EXPECT_THAT(out, cugrade::Equals(std::vector<float>{10, 20, 30, 40, 50}));
}

TEST(Scale, OneBlock) { expect_scaled(256); }

TEST(Scale, LengthIsNotAMultipleOfTheBlock) { expect_scaled(1003); }
