#include "bill.hpp"

namespace {

constexpr int awkward_lengths[] = {1, 3, 32, 33, 1025, 33'000};

}  // namespace

TEST(Costs, AwkwardLengths) {
  for (const int n : awkward_lengths) Bill(n).expect_right_costs();
}

TEST(Total, AwkwardLengths) {
  for (const int n : awkward_lengths) Bill(n).expect_right_total();
}

TEST(BulkLines, AwkwardLengths) {
  for (const int n : awkward_lengths) Bill(n).expect_right_count();
}
