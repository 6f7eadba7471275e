#include "sums.hpp"

TEST(Example, FiveElements) {
  const std::vector<float> a{1, 2, 3, 4, 5}, b{10, 20, 30, 40, 50};
  auto sum = cugrade::output<float>(5);
  cugrade::call_on_device("add_on_device", a, b, sum, 5);
  EXPECT_THAT(sum, cugrade::Equals(add(a, b)));
}

TEST(Example, FiveElementsFromTheHost) {
  const std::vector<float> a{1, 2, 3, 4, 5}, b{10, 20, 30, 40, 50};
  auto sum = cugrade::output<float>(5);
  cugrade::call("vector_add", a, b, sum, 5);
  EXPECT_THAT(sum, cugrade::Equals(add(a, b)));
}

TEST(OnDevice, FourWholeBlocks) { expect_sum_on_device(1024); }

TEST(OnDevice, LengthIsNotAMultipleOfTheBlock) { expect_sum_on_device(1027); }

TEST(FromHost, FourWholeBlocks) { expect_sum_from_host(1024); }

TEST(FromHost, LengthIsNotAMultipleOfTheBlock) { expect_sum_from_host(1027); }

TEST(FromHost, NoElements) { expect_sum_from_host(0); }

TEST(Speed, SixteenMillionElements) {
  cugrade::large_test();
  expect_sum_on_device(1 << 24);
}
