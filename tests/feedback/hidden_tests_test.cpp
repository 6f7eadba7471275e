#include "feedback/hidden_tests.hpp"

#include <gmock/gmock.h>

#include "feedback/runaways.hpp"

namespace cugrade::feedback {
namespace {

TestFinding crash_at(int line) {
  return {.finding = {.kind = FindingKind::crash, .where = {"a.cu", line}, .message = "at 1234"},
          .is_fault = true};
}

TEST(HiddenTests, TestsOfOneCauseShareAFindingAndALargeOneJoinsAnyFault) {
  const std::vector<Finding> findings = findings_of({{{"one"}, crash_at(3)},
                                                     {{"other"}, crash_at(4)},
                                                     {{"two"}, crash_at(3)},
                                                     {{"large"}, crash_at(0), false, true},
                                                     {{"pending"}, crash_at(3), true}},
                                                    {});
  ASSERT_EQ(findings.size(), 3);
  EXPECT_THAT(findings[0].tests, testing::ElementsAre("one", "two", "large"));
  EXPECT_TRUE(findings[2].advisory);
}

TEST(HiddenTests, ThoseThatAreOnlyCountedShowNoLineOrValue) {
  Assignment assignment{.files = {"a.cu"}};
  assignment.hidden_feedback = HiddenFeedback::count;
  const TestName secret{"secret", true};
  const Finding count = findings_of({{secret, crash_at(3)}, {secret, crash_at(4)}}, assignment).at(0);
  const Finding fault = fault_for_student(crash_at(3).finding, secret, assignment);
  EXPECT_EQ(count.message, "2 hidden tests failed");
  EXPECT_EQ(fault.message, "a hidden test found this fault");
  for (const Finding& finding : {count, fault}) {
    EXPECT_EQ(finding.where, SourceLine());
    EXPECT_THAT(finding.tests, testing::IsEmpty());
    EXPECT_THAT(finding.staff_detail, testing::HasSubstr("secret: at 1234"));
  }
}

TEST(HiddenTests, AnEndlessLoopOfCallsIsTheHostsAndNamesNoCall) {
  const Finding told = fault_for_student(endless_calls({.kernel = "cudaStreamQuery"}), {"secret", true}, {});
  EXPECT_EQ(told.message, "in a hidden test, the host keeps making CUDA calls, and does not end");
  EXPECT_EQ(told.hint, look_at_the_loop);
}

}  // namespace
}  // namespace cugrade::feedback
