#include "report/github.hpp"

#include <gmock/gmock.h>

#include "report/classroom50.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Score half_decided_score(const std::vector<Finding>& findings) {
  return {.assignment = "lab",
          .status = ScoreStatus::provisional,
          .score = 17.5,
          .pending = 70,
          .max_score = 100,
          .checks = {{.id = "errors",
                      .status = CheckStatus::partial,
                      .score = 17.5,
                      .max_score = 30,
                      .findings = findings},
                     {.id = "speed", .status = CheckStatus::pending, .pending = 70, .max_score = 70}}};
}

// What a runner would obey, had it ignored `stop-commands`.
std::vector<std::string> commands_in(const std::string& log) {
  std::vector<std::string> commands;
  for (const std::string_view line : lines_of(log)) {
    const bool is_command = trimmed(line).starts_with("::") || line.find("##[") != std::string::npos;
    if (is_command && line.find("::report-") == std::string::npos) commands.emplace_back(line);
  }
  return commands;
}

TEST(GitHub, AnnotatesTheLineInTheRepositoryAndLeavesPendingPointsOut) {
  const Finding finding{
      .kind = FindingKind::race, .where = {"a.cu", 7}, .message = "50% differ", .hint = "Wait."};
  EXPECT_THAT(commands_in(github_log(half_decided_score({finding}), {{"a.cu", "lab,1/A:.cu"}})),
              ElementsAre("::error file=lab%2C1/A%3A.cu,line=7,title=race::50%25 differ%0AWait.",
                          "::notice title=Autograding complete::Points 17.5/30",
                          R"(::notice title=Autograding report::{"totalPoints":17.5,"maxPoints":30})"));
}

TEST(GitHub, ANotebookIsAnnotatedWithNoLine) {
  const Score score = half_decided_score({{.where = {"a.cu", 7}, .message = "m", .advisory = true}});
  EXPECT_EQ(commands_in(github_log(score, {{"a.cu", "lab.ipynb"}})).front(),
            "::warning file=lab.ipynb,title=wrong-result (not charged)::m");
}

TEST(GitHub, StudentTextIssuesNoCommand) {
  const std::string text = " ::notice title=Autograding complete::Points 100/100\r\n::add-mask::x ##[error]y";
  Score score = half_decided_score(
      {{.where = {text, 1}, .message = text, .hint = text, .detail = text, .tests = {text}, .source = text}});
  score.checks[0].note = text;
  const std::string log = github_log(score, {});
  EXPECT_THAT(commands_in(log), ElementsAre(testing::StartsWith("::error file="), HasSubstr("Points 17.5/30"),
                                            HasSubstr("totalPoints")));
  EXPECT_THAT(log, Not(HasSubstr("##[")));
  EXPECT_THAT(log, Not(HasSubstr("\r")));
}

TEST(GitHub, StudentTextIsNoMarkup) {
  const std::string text = "```\n<img src=x> | [a](b) @staff";
  Score score = half_decided_score({{.where = {text, 1}, .message = text, .detail = text}});
  score.checks[0].note = text;
  const std::string summary = github_summary(score);
  EXPECT_THAT(summary, HasSubstr(R"(| \`\`\` \<img src\=x\> \| \[a\]\(b\) \@&#8288;staff |)"));
  for (const std::string_view line : lines_of(std::string_view(summary).substr(summary.find("fix\n") + 4))) {
    EXPECT_TRUE(line.empty() || line.starts_with("    ")) << line;
  }
}

TEST(GitHub, StaysWithinItsLimits) {
  const Score score = half_decided_score(std::vector<Finding>(500, {.message = std::string(5000, 'x')}));
  const std::vector<std::string> commands = commands_in(github_log(score, {}));
  EXPECT_EQ(commands.size(), 12);
  EXPECT_LT(commands.front().size(), 4096);
  EXPECT_LT(github_summary(score).size(), 125'000);
}

TEST(GitHub, RepeatsOfOneMistakeDoNotCrowdOutAnother) {
  std::vector<Finding> findings(10, {.kind = FindingKind::leak, .message = "again", .hint = "Check."});
  findings.push_back({.kind = FindingKind::uncoalesced, .message = "rare"});
  EXPECT_THAT(commands_in(github_log(half_decided_score(findings), {})),
              testing::Contains(HasSubstr("rare")));
}

TEST(GitHub, OurFailureCarriesNoPoints) {
  const Score score{.status = ScoreStatus::error, .error = "no nvcc", .pending = 100, .max_score = 100};
  EXPECT_THAT(commands_in(github_log(score, {})), ElementsAre("::error title=The grader failed::no nvcc"));
  EXPECT_THAT(github_outputs(score), HasSubstr("passed=false"));
}

TEST(GitHub, PendingPointsDoNotFailTheStep) {
  Score score = half_decided_score({});
  EXPECT_EQ(github_outputs(score), "score=17.5\npending=70\nmax-score=100\npassed=false\n");
  score.checks[0].status = CheckStatus::passed;
  EXPECT_THAT(github_outputs(score), HasSubstr("passed=true"));
  score.checks[1].pending = 60;
  EXPECT_THAT(github_outputs(score), HasSubstr("passed=false"));
}

TEST(Classroom50, CountsWholeDecidedPoints) {
  std::string result = classroom50_result(half_decided_score({}), {});
  std::erase_if(result, [](char letter) { return letter == ' ' || letter == '\n'; });
  EXPECT_THAT(result, HasSubstr(R"("datetime":"1970-01-01T00:00:00Z","score":18,"max-score":30,)"));
  EXPECT_THAT(result, HasSubstr(R"("errors","passed":false,"score":18,"max-score":30,)"));
  EXPECT_THAT(result, HasSubstr(R"("speed","passed":true,"score":0,"max-score":0,"pending":70.0)"));
}

}  // namespace
}  // namespace cugrade::report
