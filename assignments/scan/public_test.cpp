#include "scanning.hpp"

TEST(Example, EightValues) {
  auto out = cugrade::output<int>(8);
  cugrade::call_on_device("scan", std::vector{3, 1, 4, 1, 5, 9, 2, 6}, out, 8);
  EXPECT_THAT(out, cugrade::Equals(std::vector{3, 4, 8, 9, 14, 23, 25, 31}));
}

TEST(Small, AHundredOnes) { expect_running_totals(100, 1, 1); }

TEST(Small, SeveralChunks) { expect_running_totals(26'003); }

TEST(Counted, QuarterOfAMillion) { expect_running_totals(1 << 18); }

TEST(Speed, SixteenMillion) { expect_running_totals(1 << 24); }
