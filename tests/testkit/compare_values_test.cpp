#include "testkit/compare_values.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <functional>

#include "testkit/pattern.hpp"

namespace cugrade::testkit {
namespace {

const protocol::Type float_type{protocol::TypeClass::floating, 4, "float"};

std::string words_for(std::size_t size, const std::function<bool(std::size_t)>& is_wrong,
                      std::size_t columns = 0) {
  std::vector<bool> wrong(size);
  for (std::size_t i = 0; i < size; ++i) wrong[i] = is_wrong(i);
  return describe(pattern_of(wrong, columns));
}

Comparison of_floats(const std::vector<float>& found, const std::vector<float>& expected, double absolute = 0,
                     double relative = 0) {
  return {found.data(), expected.data(), found.size(), float_type, {}, {float_type, absolute, relative}};
}

TEST(Pattern, NamesWhereTheWrongElementsLie) {
  EXPECT_EQ(words_for(1027, [](auto i) { return i >= 1024; }), "only the last 3");
  EXPECT_EQ(words_for(5000, [](auto i) { return i >= 1024; }), "from index 1024 on");
  EXPECT_EQ(words_for(100, [](auto i) { return i == 0; }), "only the first");
  EXPECT_EQ(words_for(100, [](auto i) { return i % 2 == 1; }), "every second");
  EXPECT_EQ(words_for(2000, [](auto i) { return i % 256 == 255; }), "one in every 256");
  EXPECT_EQ(words_for(2000, [](auto i) { return i % 256 != 0; }), "all but one in every 256");
  EXPECT_EQ(words_for(100, [](auto i) { return i < 2 || i > 97; }), "only at both ends");
  EXPECT_EQ(words_for(2000, [](auto i) { return (i + 2) % 256 < 4; }), "only near multiples of 256");
  EXPECT_EQ(words_for(100, [](auto i) { return i == 7 || i == 41 || i == 50; }), "in no simple pattern");
  EXPECT_EQ(words_for(9, [](auto) { return true; }), "all of them");
}

TEST(Pattern, SpeaksOfRowsAndColumnsInAMatrix) {
  EXPECT_EQ(words_for(
                35 * 20, [](auto i) { return i % 20 >= 16; }, 20),
            "only in the last 4 columns");
  EXPECT_EQ(words_for(
                33 * 20, [](auto i) { return i % 20 >= 16 || i / 20 >= 32; }, 20),
            "only in the last 1 row and the last 4 columns");
  EXPECT_EQ(words_for(
                35 * 20, [](auto i) { return i % 20 == 3; }, 20),
            "only in column 3");
}

TEST(CompareValues, ToleranceIsAbsolutePlusRelative) {
  EXPECT_TRUE(agrees(of_floats({101.4F}, {100}, 0.5, 0.01)));
  EXPECT_FALSE(agrees(of_floats({101.6F}, {100}, 0.5, 0.01)));
}

TEST(CompareValues, NotANumberNeverMatchesAndInfinityOnlyItself) {
  EXPECT_FALSE(agrees(of_floats({NAN}, {NAN}, 1e30, 1)));
  EXPECT_FALSE(agrees(of_floats({NAN}, {1}, 1e30, 1)));
  EXPECT_FALSE(agrees(of_floats({1}, {INFINITY}, 1, 1)));
  EXPECT_TRUE(agrees(of_floats({INFINITY}, {INFINITY}, 1, 1)));
}

TEST(CompareValues, LargeIntegersAreExact) {
  const protocol::Type type{protocol::TypeClass::signed_integer, 8, "long"};
  const std::int64_t found = (1LL << 60) + 1, expected = 1LL << 60;
  EXPECT_FALSE(agrees({&found, &expected, 1, type, {}, {type}}));
}

TEST(CompareValues, TheSummaryHoldsNoValue) {
  const std::vector<float> found = {1, 2, 3, 4, 5, 0.25}, expected = {1, 2, 3, 4, 5, 6.5};
  Comparison comparison = of_floats(found, expected);
  comparison.columns = 3;
  const feedback::TestFinding failure = explain(comparison, "c");
  EXPECT_EQ(failure.finding.message,
            "c[row 1, column 2] is 0.25, but should be 6.5; 1 of 6 elements is wrong: only in row 1");
  EXPECT_EQ(failure.summary, "c[row 1, column 2] is wrong; 1 of 6 elements is wrong: only in row 1");
}

TEST(CompareValues, PoisonMeansNeverWritten) {
  std::vector<float> found(2);
  std::memset(found.data(), protocol::poison_for(float_type), 2 * sizeof(float));
  EXPECT_EQ(explain(of_floats(found, {1, 2}), "sum").finding.message,
            "sum[0] was never written, but should be 1; all 2 elements were never written");
}

TEST(CompareValues, AStructsFieldIsNamed) {
  const std::vector<float> found = {1, 2, 3, 9}, expected = {1, 2, 3, 4};
  const Comparison points{found.data(), expected.data(), 2, {protocol::TypeClass::structure, 8, "Point"},
                          {},           {float_type}};
  EXPECT_THAT(explain(points, "p").finding.message,
              testing::StartsWith("field 2 of p[1] is 9, but should be 4"));
  Comparison vectors = points;
  vectors.element.name = "float2";
  EXPECT_THAT(explain(vectors, "p").finding.message, testing::StartsWith("p[1].y is 9"));
}

}  // namespace
}  // namespace cugrade::testkit
