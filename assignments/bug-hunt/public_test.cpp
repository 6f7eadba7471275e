#include "bill.hpp"

TEST(Example, FourLines) {
  auto costs = cugrade::output<int>(4), total = cugrade::output<int>(1), bulk_lines = cugrade::output<int>(1);
  cugrade::call("make_bill", std::vector{2, 3, 1, 4}, std::vector{5, 10, 12, 2}, 4, costs, total, bulk_lines);
  EXPECT_THAT(costs, cugrade::Equals(std::vector{10, 30, 12, 8}));
  EXPECT_THAT(total, cugrade::Equals(std::vector{60}));
  EXPECT_THAT(bulk_lines, cugrade::Equals(std::vector{2}));
}

TEST(Costs, AHundredLines) { Bill(100).expect_right_costs(); }

TEST(Total, AHundredLines) { Bill(100).expect_right_total(); }

TEST(BulkLines, AHundredLines) { Bill(100).expect_right_count(); }
