// The test kit from a rubric to a score, on whichever back end is here.

#include <map>

#include "end_to_end/trial.hpp"

namespace cugrade {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const Score& kit_score() {
  static const Score score =
      grade_trial(trial_assignment("kit"), trial_settings(toolchain::least_busy_card()));
  return score;
}

Finding finding_of(const std::string& test, const Score& score = kit_score()) {
  for (const CheckScore& check : score.checks) {
    for (const Finding& finding : check.findings) {
      if (std::ranges::count(finding.tests, test) > 0) return finding;
    }
  }
  ADD_FAILURE() << "no finding for " << test;
  return {};
}

void expect_finding(const std::string& test, FindingKind kind, const std::string& source) {
  const Finding finding = finding_of(test);
  EXPECT_EQ(name_of(finding.kind), name_of(kind)) << test;
  EXPECT_THAT(finding.source, HasSubstr(source)) << test;
  EXPECT_THAT(finding.hint, Not(IsEmpty())) << test;
}

Score grade_only(const std::string& id, const std::function<void(Assignment&, checks::Settings&)>& change) {
  Assignment assignment = with_only(trial_assignment("kit"), {id});
  checks::Settings settings = trial_settings(std::nullopt);
  change(assignment, settings);
  return grade_trial(assignment, settings);
}

TEST(TestKit, EverySpellingOfARightAnswerPasses) {
  EXPECT_EQ(check_named(kit_score(), "right").score, 10);
  EXPECT_THAT(check_named(kit_score(), "right").findings, IsEmpty());
}

TEST(TestKit, AWrongResultShowsIndexValueCountAndPatternOnce) {
  const Finding finding = finding_of("Wrong.LastThree");
  EXPECT_THAT(finding.message,
              testing::MatchesRegex("after rounds_down, out.1024. was never written, but should be "
                                    "[0-9.]+; 3 of 1027 elements were never written: only the last 3.*"));
  EXPECT_THAT(finding.tests, ElementsAre("Wrong.LastThree", "Wrong.SameCause"));
  EXPECT_THAT(finding_of("Wrong.ExpectedIsATemporary").message, HasSubstr("is 8, but should be 12345"));
  expect_finding("Wrong.SpoilsItsInput", FindingKind::wrong_result, "void zeroes_both");
  EXPECT_EQ(check_named(kit_score(), "wrong").score, 0);
}

TEST(TestKit, AWrongSignatureIsACompileError) {
  EXPECT_EQ(finding_of("Signature.OtherType").message,
            "the tests need void takes_doubles(const float*, float*, int), but yours is "
            "void takes_doubles(const double*, double*, int)");
  expect_finding("Signature.OtherTypeWithCLinkage", FindingKind::compile_error, "c_swapped");
  expect_finding("Signature.Misspelt", FindingKind::compile_error, "rounds_down");
  expect_finding("Signature.KernelForAFunction", FindingKind::compile_error, "void twice");
  expect_finding("Signature.NoResult", FindingKind::compile_error, "void greet");
}

TEST(TestKit, EachFaultCostsOnlyTheTestsThatItTouches) {
  const CheckScore& check = check_named(kit_score(), "faults");
  EXPECT_EQ(check.score, 6);
  EXPECT_EQ(check.pending, 0);
  EXPECT_EQ(check.findings.size(), 7);
  expect_finding("Faults.Crash", FindingKind::crash, "*nowhere = n");
  expect_finding("Faults.HostLoop", FindingKind::timeout, "volatile int i");
  expect_finding("Faults.KernelLoop", FindingKind::timeout, "while (");
  expect_finding("Faults.IllegalAddress", FindingKind::out_of_bounds, "1ULL << 34");
  expect_finding("Faults.Flood", FindingKind::limit, "");
  expect_finding("Faults.Overrun", FindingKind::out_of_bounds, "out[threadIdx.x]");
  expect_finding("Faults.Exit", FindingKind::crash, "void exits");
  EXPECT_THAT(finding_of("Faults.HostLoop").tests, ElementsAre("Faults.HostLoop", "Faults.HostLoopAgain"));
  EXPECT_THAT(finding_of("Faults.KernelLoop").tests,
              ElementsAre("Faults.KernelLoop", "Faults.KernelLoopAgain"));
}

TEST(TestKit, AHiddenTestShowsTheStudentsOutputToStaffOnly) {
  Finding finding = finding_of("Secret.Echo");
  EXPECT_THAT(finding.source, HasSubstr("abort()"));
  EXPECT_THAT(finding.staff_detail, HasSubstr("the input is 987654"));
  EXPECT_THAT(finding.message + finding.hint + finding.detail, Not(HasSubstr("987654")));
}

TEST(TestKit, APublicGradeLeavesHiddenPointsUntested) {
  const Score score =
      grade_only("hidden", [](Assignment&, checks::Settings& settings) { settings.public_only = true; });
  EXPECT_EQ(score.score, 5);
  EXPECT_EQ(score.pending, 5);
  EXPECT_THAT(score.checks.at(0).note, HasSubstr("Not run here: 1 hidden test."));
}

TEST(TestKit, ARubricCanKeepEvenAHiddenTestsNameBack) {
  const Score score = grade_only("hidden", [](Assignment& assignment, checks::Settings&) {
    assignment.hidden_feedback = HiddenFeedback::count;
  });
  const Finding& finding = score.checks.at(0).findings.at(0);
  EXPECT_EQ(finding.message, "1 hidden test failed");
  EXPECT_THAT(finding.tests, IsEmpty());
  EXPECT_EQ(finding.where.line, 0);
}

TEST(TestKit, AResultThatNoKernelMadeEarnsNothingUnlessTheRubricAllows) {
  EXPECT_EQ(check_named(kit_score(), "decoy").score, 0);
  EXPECT_EQ(finding_of("Decoy.HostDoesTheWork").kind, FindingKind::no_kernel);
  const auto allow = [](Assignment& assignment, checks::Settings&) {
    std::get<TestsSpec>(assignment.checks.at(0).spec).require_kernel = false;
  };
  EXPECT_EQ(grade_only("decoy", allow).score, 10);
}

TEST(TestKit, AFaultyTestIsPendingAndALargeOneThatFitsTheEmulatorIsNot) {
  const CheckScore& check = check_named(kit_score(), "undecided");
  EXPECT_EQ(check.pending, 4);
  EXPECT_EQ(check.score + check.pending, 12);
  EXPECT_THAT(check.note, HasSubstr("the instructor's mistake"));
}

TEST(TestKit, CasesNeedNoCpp) {
  EXPECT_EQ(check_named(kit_score(), "cases").score, 6);
  EXPECT_EQ(finding_of("wrong-line").detail, "expected: 21\nfound:    14.000000\n");
  EXPECT_EQ(finding_of("endless").kind, FindingKind::timeout);
}

TEST(TestKit, TheReferenceDescribesTheCardThatGrades) {
  EXPECT_EQ(check_named(kit_score(), "card-facts").score, 10);
}

TEST(TestKit, SoundCodeThatIsWrongOnlyOnACardIsLeftToStaff) {
  const CheckScore& check = check_named(kit_score(), "miscompiled");
  EXPECT_EQ(kit_score().environment.backend == Backend::gpu ? check.pending : check.score, 10);
}

TEST(TestKit, ACardThatIsNotThereLeavesTestsPending) {
  const Score score = grade_only("wrong", [](Assignment&, checks::Settings& settings) {
    settings.card = toolchain::Card{"gone", "GPU-00000000-0000-0000-0000-000000000000", 75, 4096};
  });
  EXPECT_EQ(score.pending, 10);
  EXPECT_THAT(score.checks.at(0).findings, IsEmpty());
}

TEST(TestKit, BothBackEndsFindTheSame) {
  if (kit_score().environment.backend != Backend::gpu) GTEST_SKIP() << "there is no GPU";
  const Score emulated = grade_trial(trial_assignment("kit"), trial_settings(std::nullopt));
  for (const CheckScore& check : emulated.checks) {
    if (check.id != "undecided" && check.id != "miscompiled") {
      EXPECT_EQ(check_named(kit_score(), check.id).score, check.score) << check.id;
    }
    for (const Finding& finding : check.findings) {
      const Finding on_card = finding_of(finding.tests.at(0));
      EXPECT_EQ(on_card.kind, finding.kind);
      // Of two hangs, whichever comes second gets less time, and says so.
      if (finding.kind != FindingKind::timeout) {
        EXPECT_EQ(on_card.message, finding.message);
      }
      EXPECT_EQ(on_card.tests, finding.tests);
    }
  }
}

}  // namespace
}  // namespace cugrade
