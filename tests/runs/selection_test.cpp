#include <gmock/gmock.h>

#include "feedback/hidden_tests.hpp"
#include "runs/suite.hpp"
#include "support/errors.hpp"

namespace cugrade::runs {
namespace {

using testing::HasSubstr;

TestsSpec tests_spec_from(const std::string& yaml) {
  Fields fields(Field::parse(yaml, "rubric"));
  return read_tests_spec(fields);
}

TEST(Filter, WorksAsGoogleTestsDoes) {
  EXPECT_TRUE(passes_filter("Scan.One", "Sum.*:Scan.*"));
  EXPECT_FALSE(passes_filter("Scan.Large", "Scan.*-*.Large"));
  EXPECT_FALSE(passes_filter("Scan.Large", "*Large-Scan.Large"));
  EXPECT_TRUE(passes_filter("Scan.One", "-Speed.*"));
}

TEST(Filter, ACasesNameMayHaveHyphens) {
  EXPECT_TRUE(passes_filter("one-value", "one-value:two-values"));
  EXPECT_FALSE(passes_filter("one-value", "*-one-value"));
}

TEST(Cases, InheritTheChecksRulesAndReplaceTheDefaultFilter) {
  const TestSelection selection =
      tests_spec_from(
          "tolerance: {relative: 0.5}\n"
          "cases: [{name: a}, {name: b, tolerance: 2, input: {random: 3, low: -1}}]")
          .selection;
  EXPECT_EQ(selection.filter, "");
  EXPECT_EQ(selection.cases.at(0).rules.relative_tolerance, 0.5);
  EXPECT_EQ(selection.cases.at(1).rules.absolute_tolerance, 2);
  EXPECT_EQ(selection.cases.at(1).input.low, -1);
}

TEST(Cases, MistakesAreNamed) {
  const auto expect_refused = [](const std::string& yaml, const std::string& words) {
    EXPECT_THAT([&] { tests_spec_from(yaml); }, testing::ThrowsMessage<InputError>(HasSubstr(words)));
  };
  expect_refused("cases: [{name: a}, {name: a}]", "another case is named 'a'");
  expect_refused("cases: {name: a, ouput: x}", "output");
  expect_refused("cases: {name: a, files: {../x: y}}", "inside its folder");
  expect_refused("cases: {name: a, input: {random: 2, low: 5}}", "low must not be above high");
}

TEST(Feedback, AHiddenTestRepeatsNoWordsOfTheSubmissionsProcess) {
  const Finding forged{FindingKind::race, {"42", 1}, "42", "42", "42", "", {{"42", 1}}};
  const Finding shown =
      feedback::fit_for_student(forged, {"Secret.One", true}, Assignment{.files = {"a.cu"}});
  EXPECT_THAT(shown.message + shown.hint + shown.detail + shown.where.file, testing::Not(HasSubstr("42")));
  EXPECT_TRUE(shown.related.empty());
  EXPECT_THAT(shown.staff_detail, HasSubstr("42"));
}

}  // namespace
}  // namespace cugrade::runs
