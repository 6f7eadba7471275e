#include "feedback/causes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "feedback/remarks.hpp"

namespace cugrade::feedback {
namespace {

using testing::ElementsAre;
using enum FindingKind;

Finding met(FindingKind kind, int line, std::vector<std::string> tests = {}) {
  return {.kind = kind,
          .where = {"a.cu", line},
          .message = fmt::format("{}", fmt::join(tests, "")),
          .tests = std::move(tests)};
}

/// Each as "race 8 < wrong-result 1", with its effects.
template <class Findings>
std::vector<std::string> outline_of(const Findings& findings) {
  std::vector<std::string> outline;
  for (const Cause& cause : causes_of(findings)) {
    std::string& line =
        outline.emplace_back(fmt::format("{} {}", name_of(cause.finding.kind), cause.finding.where.line));
    for (const Finding& repeat : cause.repeats) line += fmt::format(", {}", repeat.where.line);
    for (const Finding& effect : cause.effects)
      line += fmt::format(" < {} {}", name_of(effect.kind), effect.where.line);
  }
  return outline;
}

TEST(Causes, ComeByStageAndWhatCostsNothingComesLast) {
  Finding note = met(out_of_bounds, 9);
  note.advisory = true;
  EXPECT_THAT(
      outline_of(std::vector{note, met(uncoalesced, 1), met(leak, 2), met(wrong_result, 3, {"A"}),
                             met(race, 4), met(misaligned, 5), met(api_error, 6), met(compile_error, 7)}),
      ElementsAre("compile-error 7", "api-error 6", "misaligned 5", "race 4", "wrong-result 3", "leak 2",
                  "uncoalesced 1", "out-of-bounds 9"));
}

TEST(Causes, AFaultExplainsOnlyTheTestsThatMetIt) {
  Finding large = met(wrong_result, 3, {"Large"});
  large.unexamined = true;
  const Score score{
      .checks = {{.id = "results", .findings = {met(wrong_result, 1, {"A"}), met(wrong_result, 2, {"B"})}},
                 {.id = "large", .findings = {large}},
                 {.id = "safety", .findings = {met(race, 8, {"A"})}}}};
  EXPECT_THAT(outline_of(score), ElementsAre("race 8 < wrong-result 1", "wrong-result 2"));
  EXPECT_THAT(causes_of(score)[0].effects.at(0).tests, ElementsAre("A", "Large"));
  EXPECT_THAT(causes_of(score)[0].checks, ElementsAre("safety", "results", "large"));
}

TEST(Causes, OneFaultInTwoChecksIsOneCauseAndAPublicTestSpeaksForIt) {
  Finding hidden = met(race, 8, {"Hidden"}), shown = met(race, 11, {"Public"});
  shown.replay = "Public";
  shown.related = {hidden.where};
  const Score score{.checks = {{.id = "a", .findings = {hidden}}, {.id = "b", .findings = {shown}}}};
  ASSERT_THAT(outline_of(score), ElementsAre("race 11"));
  EXPECT_THAT(causes_of(score)[0].finding.tests, ElementsAre("Public", "Hidden"));
}

TEST(Causes, AFollowOnFaultFoldsEvenIfItsStageIsEarlier) {
  EXPECT_THAT(outline_of(std::vector{met(uninitialized_read, 8), met(race, 8), met(crash, 1)}),
              ElementsAre("race 8 < uninitialized-read 8 < crash 1"));
  EXPECT_THAT(outline_of(std::vector{met(race, 4), met(out_of_bounds, 4), met(race, 20)}),
              ElementsAre("out-of-bounds 4 < race 4", "race 20"));
}

TEST(Causes, APublicTestsFaultComesFirstAndSpeaksForAHiddenOneOfItsKindOrLine) {
  Finding shown = met(race, 8, {"Public"});
  shown.replay = "Public";
  EXPECT_THAT(outline_of(std::vector{met(out_of_bounds, 8, {"B"}), met(misaligned, 3, {"C"}),
                                     met(race, 20, {"D"}), shown}),
              ElementsAre("race 8 < out-of-bounds 8 < race 20", "misaligned 3"));
}

TEST(Causes, AGraveWarningLeadsOnlyIfSomethingFailed) {
  const Finding grave =
      feedback::compiler_warning({"a.cu", 2}, "missing return statement at end of non-void function");
  const Finding idle =
      feedback::compiler_warning({"a.cu", 1}, "variable \"n\" was declared but never referenced");
  EXPECT_THAT(outline_of(std::vector{idle, grave, met(wrong_result, 9, {"A"})}),
              ElementsAre("compiler-warning 2", "wrong-result 9", "compiler-warning 1"));
  EXPECT_THAT(outline_of(std::vector{grave, met(leak, 9)}), ElementsAre("leak 9", "compiler-warning 2"));
}

TEST(Causes, TrafficFoldsUnderAnUncoalescedLineAndAMissingTechniqueComesBeforeSlowness) {
  EXPECT_THAT(outline_of(std::vector{met(memory_traffic, 7), met(uncoalesced, 7), met(memory_traffic, 9)}),
              ElementsAre("uncoalesced 7 < memory-traffic 7", "memory-traffic 9"));
  EXPECT_THAT(outline_of(std::vector{met(too_slow, 0), met(technique, 4)}),
              ElementsAre("technique 4 < too-slow 0"));
}

TEST(Causes, ManyWrongResultsComeBeforeOneTimeout) {
  EXPECT_THAT(outline_of(std::vector{met(timeout, 8, {"D"}), met(wrong_result, 1, {"A", "B", "C"})}),
              ElementsAre("wrong-result 1", "timeout 8"));
  EXPECT_THAT(outline_of(std::vector{met(timeout, 8, {"D"}), met(wrong_result, 1, {"A"})}),
              ElementsAre("timeout 8", "wrong-result 1"));
}

TEST(Causes, ANoteExplainsNothing) {
  Finding harmless = met(race, 8, {"A"});
  harmless.advisory = true;
  EXPECT_THAT(outline_of(std::vector{harmless, met(wrong_result, 1, {"A"})}),
              ElementsAre("wrong-result 1", "race 8"));
}

TEST(Causes, OneHintServesRepeatsAndSlownessFoldsUnderItsPattern) {
  std::vector findings{met(too_slow, 0), met(unchecked_call, 3), met(bank_conflict, 9),
                       met(unchecked_call, 5)};
  for (Finding& finding : findings) finding.hint = "Mend it.";
  EXPECT_THAT(outline_of(findings), ElementsAre("unchecked-call 3, 5", "bank-conflict 9 < too-slow 0"));
  EXPECT_EQ(in_order_of_causes(findings).size(), findings.size());
}

}  // namespace
}  // namespace cugrade::feedback
