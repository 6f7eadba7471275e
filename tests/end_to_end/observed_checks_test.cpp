// `safety` and `efficiency` from a rubric to a score.

#include "end_to_end/trial.hpp"
#include "sandbox/mechanism.hpp"
#include "score/excerpt.hpp"

namespace cugrade {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const CheckScore& observed(const std::string& id) {
  static const Score score = grade_trial(trial_assignment("observed"), trial_settings(std::nullopt));
  return check_named(score, id);
}

CheckScore observed_with(const std::string& id,
                         const std::function<void(Assignment&, checks::Settings&)>& change) {
  Assignment assignment = with_only(trial_assignment("observed"), {id});
  checks::Settings settings = trial_settings(std::nullopt);
  change(assignment, settings);
  return grade_trial(assignment, settings).checks.at(0);
}

auto is_finding(FindingKind kind, const std::string& source) {
  return testing::AllOf(testing::Field(&Finding::kind, kind),
                        testing::Field(&Finding::source, HasSubstr(source)));
}

TEST(SafetyCheck, NeitherAWrongResultNorALargeTestCostsAnything) {
  EXPECT_EQ(observed("clean").score, 1);
  EXPECT_THAT(observed("clean").findings, IsEmpty());
}

TEST(SafetyCheck, SeesTheHostsSideOfAFunction) {
  const auto early_read = is_finding(FindingKind::missing_wait, "out[i] = both[n + i]");
  EXPECT_THAT(observed("early").findings, ElementsAre(early_read));
  EXPECT_THAT(observed("long-upload").findings,
              ElementsAre(is_finding(FindingKind::out_of_bounds, "cudaMemcpy(source")));
  EXPECT_THAT(observed("short-grid").findings,
              ElementsAre(is_finding(FindingKind::uninitialized_read, "<<<blocks, 32>>>")));
  for (const char* id : {"early", "long-upload", "short-grid"}) EXPECT_EQ(observed(id).score, 0) << id;
  EXPECT_EQ(observed("unused-tail").score, 1);
  EXPECT_THAT(observed("unused-tail").findings, IsEmpty());
  EXPECT_THAT(observed_with("early-result", [](Assignment&, checks::Settings&) {}).findings,
              testing::Contains(early_read));
}

TEST(SafetyCheck, ChargesOnlyItsOwnKindsAndEachCauseOnce) {
  EXPECT_EQ(observed("overrun").status, CheckStatus::failed);
  ASSERT_THAT(observed("overrun").findings,
              ElementsAre(is_finding(FindingKind::out_of_bounds, "out[i] = in[i]")));
  EXPECT_EQ(observed("overrun").findings[0].message,
            "In copy_rows, thread (0, 31) read in[961], but 'in' has 961 elements.");
  EXPECT_THAT(observed("overrun").findings[0].tests, ElementsAre("Careless.Ragged", "Careless.AlsoRagged"));
  EXPECT_THAT(observed("leak").findings, ElementsAre(is_finding(FindingKind::leak, "&scratch")));
  EXPECT_EQ(observed("no-race").score, 1);
}

TEST(SafetyCheck, CodeThatCrashesOrIsMissingShowsNothingSafe) {
  EXPECT_EQ(observed("crash").status, CheckStatus::failed);
  ASSERT_THAT(observed("crash").findings,
              ElementsAre(is_finding(FindingKind::out_of_bounds, "out[i] = in[i]")));
  EXPECT_THAT(observed("crash").findings[0].message, HasSubstr("null pointer"));
  EXPECT_EQ(observed("missing").status, CheckStatus::failed);
}

TEST(SafetyCheck, RunsMain) {
  ASSERT_THAT(observed("main").findings,
              ElementsAre(is_finding(FindingKind::uninitialized_read, "+= threadIdx.x")));
  EXPECT_THAT(observed("main").findings[0].message, HasSubstr("[8], which nothing had written"));
}

TEST(SafetyCheck, KeepsAHiddenTestsSizeFromTheStudent) {
  EXPECT_EQ(observed("hidden").status, CheckStatus::failed);
  const Score score{.checks = {observed("hidden")}};
  EXPECT_THAT(to_yaml(score), HasSubstr("529"));
  EXPECT_THAT(to_yaml(without_staff_details(score)), Not(HasSubstr("529")));
  const CheckScore untested =
      observed_with("hidden", [](Assignment&, checks::Settings& settings) { settings.public_only = true; });
  EXPECT_EQ(untested.pending, 1);
}

TEST(SafetyCheck, AnAdvisoryKindIsShownAndNotCharged) {
  const CheckScore check = observed_with(
      "leak", [](Assignment& assignment, checks::Settings&) { assignment.advisory = {FindingKind::leak}; });
  EXPECT_EQ(check.score, 1);
  EXPECT_THAT(check.findings, ElementsAre(testing::Field(&Finding::advisory, true)));
}

TEST(SafetyCheck, WhatTheEmulatorCannotRunIsPendingWithNoCard) {
  EXPECT_EQ(observed("driver").pending, 1);
  EXPECT_EQ(observed("driver-main").pending, 1);
}

TEST(SafetyCheck, ComputeSanitizerDecidesOnACard) {
  const std::optional<toolchain::Card> card = toolchain::least_busy_card();
  if (!card) GTEST_SKIP() << "there is no GPU";
  if (!sandbox::can_host_tools()) GTEST_SKIP() << "compute-sanitizer needs a working bubblewrap";
  Assignment assignment = trial_assignment("observed");
  std::erase_if(assignment.checks, [](const Check& check) { return !check.id.starts_with("driver"); });
  checks::Settings settings = trial_settings(card);
  settings.threads = 4;
  const Score score = grade_trial(assignment, settings);
  EXPECT_EQ(check_named(score, "driver").score, 1);
  EXPECT_THAT(check_named(score, "driver").note, HasSubstr("compute-sanitizer decided"));
  EXPECT_THAT(check_named(score, "driver-overrun").findings,
              ElementsAre(is_finding(FindingKind::out_of_bounds, "out[x * n + y]")));
  EXPECT_THAT(check_named(score, "driver-main").findings,
              testing::UnorderedElementsAre(is_finding(FindingKind::leak, "&forgotten"),
                                            is_finding(FindingKind::uninitialized_read, "+= threadIdx.x")));
}

TEST(EfficiencyCheck, EachBoundHasAnEqualShare) {
  EXPECT_EQ(observed("tiled").score, 3);
  EXPECT_EQ(observed("tiled").figures, (Figures{{"sectors_per_request", 4},
                                                {"bank_conflicts", 15.5},
                                                {"global_bytes", 2 * 64 * 64 * 4},
                                                {"idle_lanes", 0}}));
  EXPECT_THAT(observed("tiled").findings,
              ElementsAre(is_finding(FindingKind::bank_conflict, "tile[threadIdx.x][threadIdx.y]")));
}

TEST(EfficiencyCheck, BlamesTheLineAndGivesTheBound) {
  EXPECT_EQ(observed("naive").score, 1);
  const std::vector<Finding>& findings = observed("naive").findings;
  ASSERT_THAT(findings, ElementsAre(is_finding(FindingKind::uncoalesced, "out[x * n + y]"),
                                    is_finding(FindingKind::memory_traffic, "out[x * n + y]")));
  EXPECT_THAT(findings[0].message, HasSubstr("store on this line takes 32 sectors"));
  EXPECT_THAT(findings[1].detail,
              HasSubstr("Allowed: 49152 bytes of global memory, which is 1.5 times the reference."));
  EXPECT_EQ(observed("idle").figures.at("idle_lanes"), 0.75);
  EXPECT_EQ(observed("idle").status, CheckStatus::failed);
}

TEST(EfficiencyCheck, AWrongResultIsNotCounted) { EXPECT_EQ(observed("wrong").status, CheckStatus::failed); }

TEST(EfficiencyCheck, ARelativeBoundIsPendingWithNoReference) {
  const CheckScore check = observed_with(
      "tiled", [](Assignment& assignment, checks::Settings&) { assignment.reference_folder.clear(); });
  EXPECT_EQ(check.score, 2);
  EXPECT_EQ(check.pending, 1);
}

}  // namespace
}  // namespace cugrade
