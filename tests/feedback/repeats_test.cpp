#include "feedback/repeats.hpp"

#include <gmock/gmock.h>

#include "score/score.hpp"

namespace cugrade::feedback {
namespace {

using testing::ElementsAre;

Finding race_at(int line, std::vector<SourceLine> related = {}) {
  return {.kind = FindingKind::race, .where = {"a.cu", line}, .message = "m", .related = std::move(related)};
}

Finding as_a_note(Finding finding) {
  finding.advisory = true;
  return finding;
}

TEST(Repeats, TheFirstOfACauseStandsForTheRest) {
  const auto has_same_parity = [](int one, int other) { return one % 2 == other % 2; };
  std::vector<int> kept;
  EXPECT_EQ(add_once(kept, 1, has_same_parity), nullptr);
  EXPECT_EQ(add_once(kept, 2, has_same_parity), nullptr);
  EXPECT_EQ(add_once(kept, 4, has_same_parity), &kept[1]);
  EXPECT_THAT(kept, ElementsAre(1, 2));
}

TEST(Repeats, CausesDifferInAnyPart) {
  Causes<FindingKind, int> causes;
  EXPECT_TRUE(causes.is_first(FindingKind::race, 3));
  EXPECT_TRUE(causes.is_first(FindingKind::leak, 3));
  EXPECT_FALSE(causes.is_first(FindingKind::race, 3));
  EXPECT_EQ(causes.size(), 2);
}

TEST(Repeats, ARaceIsOneFromEitherSideAndANoteNeverHidesIt) {
  const Finding race = race_at(5, {{"a.cu", 3}});
  std::vector<Finding> kept;
  for (const Finding& finding : {as_a_note(race_at(3)), race_at(9), race, race_at(3), as_a_note(race_at(9))})
    add_fault_of_a_run(kept, finding);
  EXPECT_THAT(kept, ElementsAre(race_at(9), race));
}

TEST(Repeats, AFaultGathersTheTestsSinceItWasFirstCharged) {
  std::vector<Finding> kept;
  for (const std::string test : {"noted", "one", "one", "two"}) {
    Finding finding = test == "noted" ? as_a_note(race_at(3)) : race_at(3);
    finding.tests = {test};
    add_fault_of_a_test(kept, finding);
  }
  ASSERT_EQ(kept.size(), 1);
  EXPECT_FALSE(kept[0].advisory);
  EXPECT_THAT(kept[0].tests, ElementsAre("one", "two"));
}

TEST(Repeats, ARepeatedCompileErrorLeavesItsLineOrItsHint) {
  std::vector<Finding> kept;
  EXPECT_TRUE(add_compile_error(kept, {.where = {"a.cu", 1}, .message = "x"}));
  EXPECT_FALSE(add_compile_error(kept, {.where = {"a.cu", 2}, .message = "x"}));
  EXPECT_FALSE(add_compile_error(kept, {.where = {"a.cu", 1}, .message = "y", .hint = "h"}));
  EXPECT_TRUE(add_compile_error(kept, {.where = {"a.cu", 3}, .message = "z"}));
  EXPECT_THAT(kept.at(0).related, ElementsAre(SourceLine{"a.cu", 2}));
  EXPECT_EQ(kept.at(0).hint, "h");
}

TEST(Repeats, ALaterCheckPointsToTheFirstThatMetACause) {
  Score score;
  score.checks = {{.id = "results", .findings = {race_at(3), race_at(3)}},
                  {.id = "safety", .note = "Lost.", .findings = {race_at(3), race_at(4)}}};
  merge_across_checks(score);
  EXPECT_EQ(score.checks[0].findings.size(), 2);
  EXPECT_EQ(score.checks[0].note, "");
  EXPECT_THAT(score.checks[1].findings, ElementsAre(race_at(4)));
  EXPECT_EQ(score.checks[1].note, "Lost. The same mistake also failed 'results'.");
}

}  // namespace
}  // namespace cugrade::feedback
