// Real signatures, and programs that make their own input, on whichever back end is here.

#include "end_to_end/trial.hpp"

namespace cugrade {
namespace {

const CheckScore& shapes_check(const std::string& id) {
  static const Score score =
      grade_trial(trial_assignment("shapes"), trial_settings(toolchain::least_busy_card()));
  return check_named(score, id);
}

std::string messages_of_shapes_check(const std::string& id) {
  std::string messages;
  for (const Finding& finding : shapes_check(id).findings) messages += finding.message + '\n';
  return messages;
}

TEST(RealShapes, EverySignatureIsCalled) { EXPECT_EQ(shapes_check("signatures").score, 10); }

TEST(RealShapes, AnArgumentThatDoesNotFitIsNamed) {
  const std::string messages = messages_of_shapes_check("misfits") + shapes_check("misfits").note;
  EXPECT_EQ(shapes_check("misfits").score, 0);
  EXPECT_THAT(messages, testing::HasSubstr("by_method(int, an enum with halved, int)"));
  EXPECT_THAT(messages, testing::HasSubstr("transposes_by_value(struct {int, int}, struct {int, int})"));
  EXPECT_THAT(messages, testing::HasSubstr("triples_floats(double*, int)"));
}

TEST(RealShapes, AFailingSelfCheckCostsNothing) {
  EXPECT_EQ(shapes_check("own-input").score, 10);
  EXPECT_EQ(shapes_check("safe").score, 10);
}

TEST(RealShapes, ManagedVariablesAreArraysToo) {
  const Score score =
      grade_trial(trial_assignment("managed-variables"), trial_settings(toolchain::least_busy_card()));
  EXPECT_EQ(check_named(score, "results").score, 10);
}

TEST(RealShapes, WhatTheHostWorksOutIsNoResult) { EXPECT_EQ(shapes_check("own-reference").score, 10); }

TEST(RealShapes, WatchingCopiesPutsNothingInOrder) {
  std::vector<FindingKind> kinds;
  for (const Finding& finding : shapes_check("unordered").findings) kinds.push_back(finding.kind);
  EXPECT_THAT(kinds, testing::IsSupersetOf({FindingKind::race, FindingKind::missing_wait}));
  EXPECT_EQ(shapes_check("overlap").score, 10);
}

TEST(RealShapes, ALeakIsFoundWhereTheSelfCheckPasses) {
  EXPECT_EQ(shapes_check("leaks").score + shapes_check("leaks").pending, 0);
  EXPECT_EQ(shapes_check("leaks").findings.at(0).kind, FindingKind::leak);
}

TEST(RealShapes, APrintedSuccessProvesNothing) {
  EXPECT_EQ(shapes_check("wrong").score + shapes_check("wrong").pending, 0);
  EXPECT_THAT(
      messages_of_shapes_check("wrong"),
      testing::AllOf(testing::HasSubstr("should download an array of 300 float or double values, but it "
                                        "downloads 400 bytes"),
                     testing::HasSubstr("uploads the same host memory for two different parts"),
                     testing::HasSubstr("should upload 2 arrays of 300"),
                     testing::HasSubstr("elements are wrong")));
}

TEST(RealShapes, InputThatCannotBeReplacedIsPending) { EXPECT_EQ(shapes_check("undecided").pending, 10); }

TEST(RealShapes, ACaseComparesDownloadsWithTheReferences) {
  EXPECT_EQ(shapes_check("cases").score, 5);
  EXPECT_THAT(messages_of_shapes_check("cases"), testing::StartsWith("result[row 0, column 1] is "));
}

const CheckScore& reused_buffers_check(const std::string& id) {
  static const Score score =
      grade_trial(trial_assignment("reused-buffers"), trial_settings(toolchain::least_busy_card()));
  return check_named(score, id);
}

TEST(ReusedBuffers, ASecondResultMustBeMadeAgain) {
  EXPECT_EQ(reused_buffers_check("fresh").score, 1);
  for (const auto& [id, part] : {std::pair{"empty", "to it"}, {"short", "4 of its 100 elements"}}) {
    EXPECT_EQ(reused_buffers_check(id).status, CheckStatus::failed) << id;
    EXPECT_THAT(reused_buffers_check(id).findings.at(0).message,
                testing::HasSubstr(std::string("nothing writes ") + part));
  }
}

TEST(ReusedBuffers, ManagedOnesMayTakeTurns) {
  EXPECT_EQ(reused_buffers_check("turns").score, 1);
  EXPECT_EQ(reused_buffers_check("wrong-turn").pending, 1);
}

}  // namespace
}  // namespace cugrade
