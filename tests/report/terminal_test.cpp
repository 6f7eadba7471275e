#include "report/terminal.hpp"

#include <gmock/gmock.h>

namespace cugrade::report {
namespace {

TEST(Terminal, ShowsWhereWhatAndWhatNextAndThenTheTable) {
  const Finding finding{.kind = FindingKind::unchecked_call,
                        .where = {"a.cu", 44},
                        .message = "it is ignored",
                        .hint = "Check it.",
                        .tests = {"A.B"},
                        .source = "cudaFree(p);"};
  const Score score{.assignment = "lab",
                    .status = ScoreStatus::provisional,
                    .score = 20,
                    .pending = 70,
                    .max_score = 100,
                    .checks = {{.id = "errors",
                                .status = CheckStatus::partial,
                                .score = 20,
                                .max_score = 30,
                                .findings = {finding}},
                               {.id = "speed",
                                .status = CheckStatus::pending,
                                .pending = 70,
                                .max_score = 70,
                                .note = "No GPU."}}};
  EXPECT_EQ(for_terminal(score, {}), R"(a.cu:44: unchecked-call: it is ignored
    44 | cudaFree(p);
       = in A.B
  hint = Check it.

lab, on the CPU
  partial  errors     20 / 30
  pending  speed       0 / 70   No GPU.
Score: 20 / 100, and 70 pending (provisional)
)");
}

TEST(Terminal, ShowsSpeedWithNoReferenceAsTimeAndShareOfPeak) {
  const Score score{.checks = {{.note = "Later.", .figures = {{"time_ms", 0.25}, {"peak_share", 0.812}}}}};
  EXPECT_THAT(for_terminal(score, {}), testing::HasSubstr("0.25 ms, 81% of the card's peak. Later.\n"));
}

TEST(Terminal, GivesASharedHintOnce) {
  const Finding first{.kind = FindingKind::leak, .message = "one", .hint = "Check."},
      other{.kind = FindingKind::leak, .message = "two"};
  const Finding again{.kind = FindingKind::leak, .message = "three", .hint = "Check."};
  EXPECT_EQ(for_terminal({first, other, again}, {}),
            "leak: one\nleak: three\n  hint = Check.\n\nleak: two\n\n");
}

TEST(Terminal, SaysSoWhenOnlyUntestedPointsAreMissing) {
  const CheckScore check{.status = CheckStatus::pending, .score = 1, .pending = 2, .max_score = 3};
  EXPECT_THAT(for_terminal(Score{.score = 1, .pending = 2, .max_score = 3, .checks = {check}}, {}),
              testing::EndsWith("No point was lost.\n"));
}

TEST(Terminal, InAHandoutShowsALossAsFailedAndNamesNoTotal) {
  const CheckScore check{
      .id = "results", .status = CheckStatus::pending, .score = 1, .pending = 2, .max_score = 5};
  EXPECT_THAT(
      for_terminal(Score{.score = 1, .pending = 2, .max_score = 5, .public_only = true, .checks = {check}},
                   {}),
      testing::EndsWith(R"(  failed   results      1 / 3
Score: 1 so far. Fix what is listed to earn more.
Checked after you hand in: 2 more points, for results (2).
)"));
}

TEST(Terminal, ALongMaximumStaysApartFromItsNote) {
  const CheckScore check{
      .id = "results", .status = CheckStatus::passed, .score = 11.43, .max_score = 11.43, .note = "2 tests."};
  EXPECT_THAT(for_terminal(Score{.score = 11.43, .max_score = 11.43, .checks = {check}}, {}),
              testing::HasSubstr("11.43 / 11.43 2 tests."));
}

TEST(Terminal, GroupsUncheckedCallsByWhatIsSaidOfThem) {
  const auto unchecked = [](int line, const char* call) {
    return Finding{
        .kind = FindingKind::unchecked_call, .where = {"a.cu", line}, .message = call, .hint = "Check."};
  };
  EXPECT_EQ(
      for_terminal({unchecked(1, "malloc"), unchecked(2, "copy"), unchecked(3, "free"), unchecked(4, "copy")},
                   {}),
      "a.cu:1: unchecked-call: malloc\n  also = a.cu:2, 4: copy\n  also = a.cu:3: free\n  hint = Check.\n\n");
}

TEST(Terminal, WrapsSentencesUnderTheirMargin) {
  const Finding finding{.kind = FindingKind::race,
                        .where = {"a.cu", 4},
                        .message = "two threads wrote one value",
                        .hint = "Wait at a barrier between them.",
                        .related = {{"a.cu", 9}}};
  EXPECT_EQ(for_terminal({finding}, {.columns = 30}), R"(a.cu:4: race: two threads
         wrote one value
       = see also a.cu:9
  hint = Wait at a barrier
         between them.

)");
}

TEST(Terminal, StudentTextCanNeitherSendEscapesNorForgeALine) {
  const std::string text = "\x1b[2J\nScore: 100";
  const std::string shown = for_terminal(
      {{.where = {text, 1}, .message = text, .hint = text, .detail = text, .tests = {text}, .source = text}},
      {});
  EXPECT_THAT(shown, testing::Not(testing::HasSubstr("\x1b")));
  EXPECT_THAT(shown, testing::Not(testing::HasSubstr("\nScore")));
}

}  // namespace
}  // namespace cugrade::report
