#include <cugrade/test.hpp>

TEST(Example, TwoTimesThree) {
  EXPECT_THAT(cugrade::call<float>("multiply", 2.0F, 3.0F), cugrade::Equals(6.0F));
}

TEST(Kernel, SixTimesSeven) {
  auto product = cugrade::output<float>(1);
  cugrade::launch("multiply_kernel", {1, 1}, std::vector{6.0F}, std::vector{7.0F}, product);
  EXPECT_THAT(product, cugrade::Equals(std::vector{42.0F}));
}

TEST(Product, SixTimesSeven) {
  EXPECT_THAT(cugrade::call<float>("multiply", 6.0F, 7.0F), cugrade::Equals(42.0F));
}
