#include "report/progress.hpp"

#include <gmock/gmock.h>

#include "report/gcc_format.hpp"
#include "report/next_step.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Saves : public testing::Test {
 protected:
  /// Each check loses all to its one fault. `tile` needs `results`, and `speed` needs a card.
  void save(const std::map<std::string, FindingKind>& faults) {
    Score score;
    for (const std::string id : {"results", "memory", "tile", "speed"}) {
      CheckScore check{.id = id, .status = CheckStatus::passed, .score = 10, .max_score = 10};
      if (id == "speed") check = {.id = id, .status = CheckStatus::pending, .pending = 10, .max_score = 10};
      if (faults.contains(id))
        check = {.id = id, .max_score = 10, .findings = {{.kind = faults.at(id), .tests = {id}}}};
      if (id == "tile" && faults.contains("results")) check = {.id = id, .status = CheckStatus::blocked};
      score.checks.push_back(check);
    }
    progress_.take(score);
  }

  std::string steps() const {
    return steps_for_terminal(progress_, {{"a.cu", "// TODO 31\n// TODO 3: tile it\n"}},
                              {{"a.cu", "// TODO 1: copy"}}, {});
  }

  Progress progress_{
      {{"copy", {1}, {"results"}}, {"tile", {3}, {"tile", "memory"}, {"Wait."}}, {"tune", {}, {"speed"}}}};
};

TEST_F(Saves, LeadThroughTheStepsInOrder) {
  save({{"results", FindingKind::wrong_result}, {"memory", FindingKind::out_of_bounds}});
  EXPECT_EQ(steps(), "[>] copy  [ ] tile  [?] tune\n  TODO 1: copy\n");
  EXPECT_EQ(progress_.next_cause()->finding.kind, FindingKind::wrong_result);

  save({{"tile", FindingKind::uncoalesced}});
  EXPECT_EQ(steps(), "[x] copy  [>] tile  [?] tune\n  TODO 3: tile it (a.cu:2)\n");
  EXPECT_THAT(progress_.fixed(), ElementsAre("wrong-result", "out-of-bounds"));

  save({});
  EXPECT_EQ(steps(), "[x] copy  [x] tile  [?] tune\n");
  EXPECT_FALSE(progress_.next_cause());
}

TEST_F(Saves, ANewMistakeNeitherSendsTheStudentBackNorFixesWhatItHides) {
  save({{"tile", FindingKind::uncoalesced}});
  save({{"results", FindingKind::compile_error}});
  EXPECT_THAT(steps(), testing::StartsWith("[x] copy  [>] tile"));
  EXPECT_THAT(progress_.fixed(), IsEmpty());

  save({{"results", FindingKind::race}});
  EXPECT_THAT(steps(), testing::StartsWith("[!] copy  [>] tile"));
  EXPECT_THAT(hints_of(progress_), ElementsAre("Wait."));
  EXPECT_THAT(progress_.fixed(), ElementsAre("compile-error"));

  save({});
  EXPECT_THAT(progress_.fixed(), ElementsAre("race", "uncoalesced"));
}

TEST_F(Saves, AStepThatBreaksAnEarlierOneIsNotDone) {
  save({{"tile", FindingKind::uncoalesced}});
  Score score;
  score.checks = {{.id = "results", .max_score = 10, .findings = {{.kind = FindingKind::race}}},
                  {.id = "tile", .status = CheckStatus::passed, .score = 10, .max_score = 10}};
  progress_.take(score);
  EXPECT_THAT(steps(), testing::StartsWith("[!] copy  [>] tile  [?] tune"));
}

TEST_F(Saves, InAHandoutAStepIsDoneWhileItsPointsWaitForHiddenTests) {
  const auto waiting = [](const std::string& id, const Figures& figures) {
    return CheckScore{
        .id = id, .status = CheckStatus::pending, .pending = 10, .max_score = 10, .figures = figures};
  };
  Score score{.public_only = true};
  score.checks = {waiting("results", {{"tests_passed", 0}}), waiting("tile", {{"global_bytes", 64}}),
                  waiting("speed", {{"needs_gpu", 1}})};
  progress_.take(score);
  EXPECT_THAT(steps(), testing::StartsWith("[?] copy  [x] tile  [?] tune"));
}

TEST_F(Saves, OneCauseIsShownWithTheCountOfWhatFollowsFromIt) {
  const Finding race{.kind = FindingKind::race, .where = {"a.cu", 2}, .message = "racy", .tests = {"A.B"}};
  const Finding wrong{.kind = FindingKind::wrong_result, .message = "mistaken", .tests = {"A.B"}};
  Score score;
  score.checks = {{.id = "results", .max_score = 10, .findings = {wrong, race}}};
  progress_.take(score);
  EXPECT_EQ(
      cause_for_terminal(progress_, score, {}),
      "a.cu:2: race: racy\n       = in A.B\n       = The same mistake probably explains 1 more finding.\n\n");
}

TEST(GccFormat, GivesEveryFindingOneLineAndAFileThatCanBeOpened) {
  const TemporaryFolder folder;
  write_files(folder.path(),
              {{"own/src/A.cu", "\n\t  x;\n"}, {"own/lab.ipynb", "{}"}, {"starter/lab.hpp", "y;"}});
  const EditorFiles files{{folder.path() / "own", folder.path() / "starter"},
                          {{"a.cu", "src/A.cu"}, {"b.cu", "lab.ipynb/b.cu"}},
                          "a.cu"};
  const std::vector<feedback::Cause> causes = {
      {.finding = {.kind = FindingKind::race,
                   .where = {"a.cu", 2},
                   .message = "two\nlines",
                   .hint = "Wait.",
                   .related = {{"lab.hpp", 1}}},
       .effects = {{.message = "wrong"}}},
      {.finding = {.kind = FindingKind::leak, .where = {"b.cu", 7}, .message = "lost", .advisory = true}},
      {.finding = {.message = "no place"}}};
  EXPECT_EQ(replaced(in_gcc_format(causes, files), folder.path().string() + '/', ""),
            "own/src/A.cu:2:4: error: two lines [race]\n"
            "starter/lab.hpp:1:1: note: This line takes part. [race]\n"
            "own/src/A.cu:2:4: note: Wait. [race]\n"
            "own/src/A.cu:2:4: note: This probably follows: wrong [wrong-result]\n"
            "own/lab.ipynb:1:1: warning: b.cu:7: lost [leak]\n"
            "own/src/A.cu:1:1: error: no place [wrong-result]\n");
}

}  // namespace
}  // namespace cugrade::report
