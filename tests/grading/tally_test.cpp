#include "grading/tally.hpp"

#include <gmock/gmock.h>

namespace cugrade::grading {
namespace {

CheckScore after(checks::Verdict prerequisite, double threshold) {
  const Check check{.id = "speed", .points = 30, .needs = {{"tests", threshold}}};
  const Ruling earlier{std::move(prerequisite)};
  const Gate gate = gate_of(check, [&](const std::string&) -> const Ruling& { return earlier; });
  return points_for(check, pass_through(gate, {.earned = 1, .findings = {{.message = "seen"}}}));
}

TEST(Needs, AnyCreditIsEnoughByDefault) {
  EXPECT_EQ(after({.earned = 0.1}, 0).score, 30);
  EXPECT_EQ(after({.earned = 0.1, .pending = 0.5}, 0).status, CheckStatus::passed);
}

TEST(Needs, AMissedThresholdBlocksAndSaysNothingElse) {
  const CheckScore score = after({.earned = 0.5, .pending = 0.2}, 0.8);
  EXPECT_EQ(score.status, CheckStatus::blocked);
  EXPECT_EQ(score.score + score.pending, 0);
  EXPECT_EQ(score.note, "This counts only when 'tests' earns 80% of its points.");
  EXPECT_THAT(score.findings, testing::IsEmpty());
  EXPECT_EQ(after({}, 0).status, CheckStatus::blocked);
}

TEST(Needs, AThresholdStillInReachIsPending) {
  const CheckScore score = after({.earned = 0.7, .pending = 0.1 + 0.2}, 1);
  EXPECT_EQ(score.status, CheckStatus::pending);
  EXPECT_EQ(score.score, 0);
  EXPECT_EQ(score.pending, 30);
}

TEST(Advisory, AKindIsShownAsChargedOnlyIfNothingElseExplainsTheLoss) {
  const Finding leak{.kind = FindingKind::leak}, race{.kind = FindingKind::race};
  const auto leak_is_advisory = [](CheckStatus status, std::vector<Finding> findings) {
    Score score{.checks = {{.status = status, .findings = std::move(findings)}}};
    tidy_findings(score, {.advisory = {FindingKind::leak}}, {});
    return score.checks[0].findings[0].advisory;
  };
  EXPECT_TRUE(leak_is_advisory(CheckStatus::passed, {leak}));
  EXPECT_TRUE(leak_is_advisory(CheckStatus::failed, {leak, race}));
  EXPECT_FALSE(leak_is_advisory(CheckStatus::failed, {leak}));
}

TEST(Points, RoundingNeitherLosesNorMakesAny) {
  const CheckScore score = points_for({.points = 0.05}, {{.earned = 0.5, .pending = 0.5}});
  EXPECT_DOUBLE_EQ(score.score + score.pending, 0.05);
}

TEST(Points, AnyPendingPointMakesTheScoreProvisional) {
  Score score{.checks = {{.score = 0.1, .max_score = 1}, {.score = 0.2, .max_score = 2}}};
  add_up(score);
  EXPECT_EQ(score.score, 0.3);
  EXPECT_EQ(score.status, ScoreStatus::final);
  score.checks[1].pending = 1;
  add_up(score);
  EXPECT_EQ(score.status, ScoreStatus::provisional);
}

TEST(Findings, ACauseThatTwoChecksMeetIsReportedOnce) {
  const Finding crash{FindingKind::crash, {"a.cu", 1}, "it crashed"}, leak{FindingKind::leak};
  Score score{.checks = {{.id = "a", .findings = {crash}}, {.id = "b", .findings = {crash, leak}}}};
  tidy_findings(score, {.advisory = {FindingKind::leak}}, {{"a.cu", "*p = 1;"}});
  EXPECT_EQ(score.checks[0].findings.at(0).source, "*p = 1;");
  ASSERT_EQ(score.checks[1].findings.size(), 1);
  EXPECT_TRUE(score.checks[1].findings[0].advisory);
  EXPECT_EQ(score.checks[1].note, "The same mistake also failed 'a'.");
}

}  // namespace
}  // namespace cugrade::grading
