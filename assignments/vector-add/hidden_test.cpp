#include "sums.hpp"

TEST(OnDevice, OneElement) { expect_sum_on_device(1); }

TEST(OnDevice, ManyBlocks) {
  cugrade::large_test();
  expect_sum_on_device(1024 * cugrade::random_number(1025, 1050) + 1);
}

TEST(FromHost, ShortThenLongThenShort) {
  expect_sum_from_host(1);
  expect_sum_from_host(1024 * cugrade::random_number(5, 9) + 514);
  expect_sum_from_host(3);
}

TEST(FromHost, MillionsOfElements) {
  cugrade::large_test();
  expect_sum_from_host(1024 * cugrade::random_number(2049, 2100) + 1023);
}
