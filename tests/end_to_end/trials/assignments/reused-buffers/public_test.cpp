#include <cugrade/test.hpp>

constexpr int n = 100;

void expect_doubled_twice(const std::string& way, bool has_an_edge = false) {
  const auto in = cugrade::random<float>(n);
  std::vector<float> expected = in;
  for (float& value : expected) value *= 2;
  if (has_an_edge) expected[0] = 0;
  auto first = cugrade::output<float>(n), second = cugrade::output<float>(n);
  cugrade::run({.arguments = {way}}, in, first, second);
  EXPECT_THAT(first, cugrade::IsCloseTo(expected));
  EXPECT_THAT(second, cugrade::IsCloseTo(expected));
}

TEST(Fresh, MadeAgain) { expect_doubled_twice("again"); }
TEST(Fresh, ClampedInPlace) { expect_doubled_twice("clamped"); }
TEST(Fresh, WithAnEdgeSetBefore) { expect_doubled_twice("edge-before", true); }
TEST(Fresh, WithAnEdgeSetBetween) { expect_doubled_twice("edge-between", true); }
TEST(Fresh, WhereNoKernelWasNeeded) {
  const auto in = cugrade::random<float>(n);
  auto first = cugrade::output<float>(n), second = cugrade::output<float>(n);
  cugrade::run({.arguments = {"untouched"}}, in, first, second);
  EXPECT_THAT(second, cugrade::Equals(std::vector<float>(in)));
}
TEST(Empty, SecondKernel) { expect_doubled_twice("empty"); }
TEST(Short, SecondKernel) { expect_doubled_twice("short"); }

void expect_smoothed(const std::string& way, int steps) {
  const auto in = cugrade::random<float>(n);
  std::vector<float> expected = in;
  for (int step = 0; step < steps; ++step) {
    const std::vector<float> before = expected;
    for (int i = 1; i < n - 1; ++i) expected[i] = (before[i - 1] + before[i + 1]) / 2;
  }
  auto out = cugrade::output<float>(n);
  cugrade::run({.arguments = {way, std::to_string(steps)}}, in, out);
  EXPECT_THAT(out, cugrade::IsCloseTo(expected));
}

TEST(Turns, FromEqualBuffers) { expect_smoothed("equal", 3); }
TEST(Turns, FromEqualEdges) { expect_smoothed("edges", 4); }
TEST(WrongTurn, IsPrinted) { expect_smoothed("older", 3); }
