#include "testkit/compare_text.hpp"

#include <gmock/gmock.h>

namespace cugrade::testkit {
namespace {

bool same_text(std::string_view found, std::string_view expected, const TextRules& rules = {}) {
  return !compare_text(found, expected, rules, "the output");
}

TEST(CompareText, SpacingLineEndsAndSpellingOfNumbersDoNotCount) {
  EXPECT_TRUE(same_text("x=  1.50,\t+2e1\n\n", "\xef\xbb\xbfx = 1.5, 20\r\n"));
  EXPECT_FALSE(same_text("1 2", "12"));
  EXPECT_FALSE(same_text("Sum 3", "sum 3"));
  EXPECT_FALSE(same_text("sum 3 4", "sum 3"));
  EXPECT_FALSE(same_text("9007199254740993", "9007199254740992"));
}

TEST(CompareText, NumbersGetTheToleranceButNotANumberDoesNot) {
  EXPECT_TRUE(same_text("1.0004", "1", {.absolute_tolerance = 1e-3}));
  EXPECT_FALSE(same_text("1.002", "1", {.absolute_tolerance = 1e-3}));
  EXPECT_FALSE(same_text("-nan", "1", {.absolute_tolerance = 1e30}));
  EXPECT_FALSE(same_text("1e999", "1", {.absolute_tolerance = 1e30}));
}

TEST(CompareText, OnlyTimingThatNobodyExpectsIsSkipped) {
  for (const char* line : {"took 3.2ms", "Elapsed: 4", "copy 11.9 GB/s", "GPU time = 1e-3", "12 \xc2\xb5s"})
    EXPECT_TRUE(same_text(std::string(line) + "\n5", "5")) << line;
  for (const char* line : {"3 sums", "4 times 5", "no time left", "7"})
    EXPECT_FALSE(same_text(std::string(line) + "\n5", "5")) << line;
  EXPECT_TRUE(same_text("took 3 ms\nBest time: 42", "Best time: 42"));
  for (const char* found : {"", "Best time: 41", "Best time: 41\nBest time: 42", "Worst time: 42"})
    EXPECT_FALSE(same_text(found, "Best time: 42")) << found;
  EXPECT_FALSE(same_text("took 1 ms\n5", "5", {.skip_timing = false}));
}

TEST(CompareText, AMarkStandsForOneNumberInAnyUnit) {
  for (const char* time : {"0 ms", "1.5e-3ms", "inf ms", "-nan ms", "900 \xc2\xb5s", "2 seconds"})
    EXPECT_TRUE(same_text(std::string("Sum 5 in ") + time + '.', "Sum 5 in {time} ms.")) << time;
  for (const char* found : {"Sum 6 in 1 ms.", "Sum 5 in ms.", "Sum 5 in 1 2 ms.", "Sum 5 in 1 kg."})
    EXPECT_FALSE(same_text(found, "Sum 5 in {time} ms.")) << found;
}

TEST(CompareText, TimesDoNotDecideAFreeOrder) {
  const char* expected = "{time} for 1\n{time} for 2\n7\n{time}";
  EXPECT_TRUE(same_text("0.1 for 2\n3\n0.2 for 1\n7", expected, {.any_order = true}));
  EXPECT_FALSE(same_text("0.1 for 2\n3\n0.2 for 2\n7", expected, {.any_order = true}));
  EXPECT_FALSE(same_text("0.1 for 2\n3\n0.2 for 1\n8", expected, {.any_order = true}));
}

TEST(CompareText, LinesCanBeChosen) {
  EXPECT_TRUE(same_text("Card: A\n5", "5\ncard: B", {.skip_lines = {"card:"}}));
  EXPECT_TRUE(same_text("my sum: 1\n Sum: 5", "Sum: 5", {.only_lines = {"sum"}}));
  EXPECT_FALSE(same_text("Sum: 4", "Sum: 5", {.only_lines = {"sum"}}));
}

TEST(CompareText, OrderCanBeFree) {
  EXPECT_FALSE(same_text("thread 10\nthread  9", "thread 9\nthread 10"));
  EXPECT_TRUE(same_text("thread 10\nthread  9", "thread 9\nthread 10", {.any_order = true}));
  EXPECT_FALSE(same_text("thread 9\nthread 9", "thread 9\nthread 10", {.any_order = true}));
}

TEST(CompareText, AMismatchShowsBothLinesSafely) {
  const feedback::TestFinding failure = compare_text("1\n\n\x1b[2J\n3", "1\n2\n3", {}, "out.txt").value();
  EXPECT_EQ(failure.finding.message, "line 3 of out.txt is wrong; 1 of 3 lines differs");
  EXPECT_EQ(failure.finding.detail, "expected: 2\nfound:    \\x1b[2J\n");
  EXPECT_EQ(compare_text("1", "1\n2", {}, "out.txt")->finding.message,
            "out.txt has 1 line and should have 2");
}

TEST(CompareText, BinaryFilesMustBeEqual) {
  using namespace std::string_view_literals;
  EXPECT_FALSE(same_text("a\0 b"sv, "a\0b"sv));
}

TEST(CompareText, FindsTheNumberAfterALabel) {
  EXPECT_EQ(number_after("GPU sum", "2 cards\ngpu sum\nGPU sum: -4.5 of 9"), -4.5);
  EXPECT_EQ(number_after("GPU sum", "CPU sum: 4"), std::nullopt);
  EXPECT_THAT(number_after("sum", "sum: -nan of 4"), testing::Optional(testing::IsNan()));
}

}  // namespace
}  // namespace cugrade::testkit
