#include "report/gradescope.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/errors.hpp"

namespace cugrade::report {
namespace {

using testing::HasSubstr;
using testing::Not;

class GradescopeResults : public testing::Test {
 protected:
  nlohmann::json results() const { return nlohmann::json::parse(gradescope_results(run_)); }
  CheckScore& check(std::size_t index) { return run_.score.checks.at(index); }

  GradescopeRun run_{
      .score = {
          .status = ScoreStatus::provisional,
          .score = 40,
          .pending = 40,
          .max_score = 100,
          .checks = {{"results", "tests", CheckStatus::pending, 40, 10, 50, "Large tests need a GPU."},
                     {"banks", "efficiency", CheckStatus::failed, 0, 0, 20, "", {{"bank_conflicts", 31}}},
                     {"speed", "speed", CheckStatus::pending, 0, 30, 30, "No GPU.", {{"needs_gpu", 1}}}}}};
};

TEST_F(GradescopeResults, PendingPointsAreInNoMaximum) {
  const nlohmann::json all = results(), &tests = all["tests"];
  EXPECT_EQ(all["score"], 40);
  EXPECT_THAT(all["output"].get<std::string>(), HasSubstr("40 of the 60 points"));
  EXPECT_EQ(tests[0]["name"], "results (10 pending, not lost)");
  EXPECT_EQ(tests[0]["max_score"], 40);
  EXPECT_EQ(tests[0]["status"], "passed");
  EXPECT_EQ(tests[1]["status"], "failed");
  EXPECT_EQ(tests[1]["max_score"], 20);
  for (const char* key : {"score", "max_score", "status"}) EXPECT_FALSE(tests[2].contains(key)) << key;
}

TEST_F(GradescopeResults, AStudentsTextStaysTextAndStaffsStaysOut) {
  check(1).findings = {{.message = "<script>\xff\x1b[2J", .staff_detail = "the hidden input"}};
  const nlohmann::json all = results();
  for (const char* key : {"output_format", "test_output_format", "test_name_format"})
    EXPECT_EQ(all[key], "text");
  EXPECT_THAT(all["tests"][1]["output"].get<std::string>(), HasSubstr(R"(<script>\xff\x1b[2J)"));
  EXPECT_THAT(all.dump(), Not(HasSubstr("hidden input")));
}

TEST_F(GradescopeResults, OnlyARightAnswerEntersTheLeaderboard) {
  EXPECT_EQ(results()["leaderboard"].dump(),
            R"([{"name":"banks: bank_conflicts","order":"asc","value":31.0}])");
  check(0).score = 30;
  EXPECT_EQ(results()["leaderboard"].dump(), "[]");
}

TEST_F(GradescopeResults, UntilTheDueDateOnlyThePublicTestsShow) {
  run_.visibility = Visibility::after_due_date;
  run_.preview = Score{.checks = {{"results", "tests", CheckStatus::pending, 10, 40, 50}}};
  run_.score.findings = {{.message = "from a hidden test"}};
  const nlohmann::json all = results(), &tests = all["tests"];
  EXPECT_EQ(
      tests[0].dump(),
      R"json({"name":"results (public tests)","output":"","status":"passed","visibility":"visible"})json");
  for (const int later : {1, 2, 3}) EXPECT_EQ(tests[later]["visibility"], "after_due_date");
  EXPECT_THAT(all["output"].get<std::string>(), Not(testing::ContainsRegex("40|from a hidden test")));
  EXPECT_EQ(all["leaderboard"].dump(), "[]");
}

TEST_F(GradescopeResults, RunningOutOfTimeIsSaid) {
  run_.ran_out_of_time = true;
  EXPECT_THAT(results()["output"].get<std::string>(), testing::StartsWith("Grading ran out of time"));
}

TEST_F(GradescopeResults, AStudentWhoUsedUpTheContainersMemoryIsTold) {
  run_.ran_out_of_memory = true;
  EXPECT_EQ(results()["leaderboard"].dump(), "[]");
  run_.score.checks = {check(2)};
  EXPECT_THAT(results()["output"].get<std::string>(),
              testing::AllOf(HasSubstr("needed more memory"), HasSubstr("This is no grade")));
}

TEST_F(GradescopeResults, AFailureOfOursGivesNoScore) {
  const auto write = [&] { gradescope_results(run_); };
  run_.score.checks = {check(2)};
  EXPECT_THAT(write, testing::ThrowsMessage<GraderError>(HasSubstr("no point could be decided: No GPU.")));
  run_.score.status = ScoreStatus::error;
  run_.score.error = "the disk is full";
  EXPECT_THAT(write, testing::ThrowsMessage<GraderError>(HasSubstr("the disk is full")));
}

}  // namespace
}  // namespace cugrade::report
