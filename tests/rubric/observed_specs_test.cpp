#include <gmock/gmock.h>

#include "rubric/assignment.hpp"
#include "support/errors.hpp"

namespace cugrade {
namespace {

CheckSpec spec_with(const std::string& keys) {
  return read_rubric(
             Field::parse("files: a.cu\nchecks:\n  - {id: a, points: 1, " + keys + "}\n", "rubric.yaml"))
      .checks[0]
      .spec;
}

void expect_refusal(const std::string& keys, const std::string& words) {
  EXPECT_THAT([&] { spec_with(keys); },
              testing::ThrowsMessage<InputError>(
                  testing::AllOf(testing::StartsWith("rubric.yaml:3: "), testing::HasSubstr(words))));
}

TEST(SafetySpec, RunsEveryTestAndChargesEveryKindUnlessTold) {
  const auto plain = std::get<SafetySpec>(spec_with("kind: safety"));
  EXPECT_EQ(plain.workload.filter, "*");
  EXPECT_EQ(plain.kinds, safety_kinds());
  EXPECT_FALSE(plain.strict_barriers);
  EXPECT_TRUE(std::get<SafetySpec>(spec_with("kind: safety, strict_barriers: true")).strict_barriers);
  const auto told = std::get<SafetySpec>(spec_with("kind: safety, arguments: [], kinds: Out_Of_Bounds"));
  EXPECT_TRUE(told.workload.main.has_value());
  EXPECT_THAT(told.kinds, testing::ElementsAre(FindingKind::out_of_bounds));
}

TEST(SafetySpec, AKindIncludesItsSpecialCases) {
  using enum FindingKind;
  const auto kinds_for = [](const std::string& name) {
    return std::get<SafetySpec>(spec_with("kind: safety, kinds: " + name)).kinds;
  };
  EXPECT_THAT(kinds_for("race"), testing::ElementsAre(race, missing_wait, overlapping_copy));
  EXPECT_THAT(kinds_for("leak"), testing::ElementsAre(leak, wrong_free));
  EXPECT_THAT(kinds_for("missing-wait"), testing::ElementsAre(missing_wait));
}

TEST(SafetySpec, RefusesWhatCouldNeverFail) {
  expect_refusal("kind: safety, kinds: []", "at least one kind");
  expect_refusal("kind: safety, kinds: [too-slow]", "cannot be 'too-slow'");
  expect_refusal("kind: safety, kinds: race, strict_barriers: true", "needs barrier-divergence");
  expect_refusal("kind: safety, tests: []", "cannot be empty");
  expect_refusal("kind: safety, tests: A.*, arguments: [1]", "either 'tests', or");
}

TEST(EfficiencySpec, RefusesBoundsThatMeanNothing) {
  expect_refusal("kind: efficiency, bounds: {}", "at least one bound");
  expect_refusal("kind: efficiency, bounds: {bank_conflict: 0}", "did you mean 'bank_conflicts'?");
  expect_refusal("kind: efficiency, bounds: {idle_lanes: 25}", "from 0 to below 1");
  expect_refusal("kind: efficiency, bounds: {global_bytes: {times_reference: 0.5}}",
                 "the reference itself fails");
  expect_refusal("kind: efficiency, bounds: {idle_lanes: 0, idle-lanes: 0.5}", "given twice");
}

}  // namespace
}  // namespace cugrade
