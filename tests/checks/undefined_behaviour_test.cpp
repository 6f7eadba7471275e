// The same verdicts with a card and without, on made-up records.

#include "checks/judge.hpp"
#include "runs/fake_runner.hpp"

namespace cugrade::checks {
namespace {

using protocol::Luck;

/// The parameter says whether there is a card.
class FaultyAnswer : public runs::WithFakeRuns, public testing::WithParamInterface<bool> {
 protected:
  FaultyAnswer() {
    if (GetParam()) settings_.card.emplace();
    runner_.tests = {{"Small.One"}, {"Large.One"}};
    assignment_.checks = {{.id = "safety", .points = 20, .spec = SafetySpec{.workload = {"Small.*"}}}};
    runner_.answer = [this](const runs::Spec& spec) {
      runs::Record record = record_of(spec);
      record.large = spec.test.name == "Large.One";
      return record;
    };
  }

  runs::Record record_of(const runs::Spec& spec) const {
    const protocol::Experiment& experiment = spec.experiment;
    if (spec.manner == runs::Manner::timed) return {.measurement = runs::Measurement{1, 1, 1}};
    if (experiment.skip_kernels) return runs::failed(FindingKind::wrong_result);
    const bool on_card = spec.manner == runs::Manner::on_card;
    if (spec.test.name == "Large.One" && !on_card && !(spec.runs_if_large && large_test_fits_))
      return runs::Record::undecided(spec.test, "It needs a GPU.", true);
    if (spec.whose == runs::Whose::reference) return runs::passed();
    protocol::RuntimeReport report{
        .counts = {{.warp_instructions = 1}}, .warp_instructions = 1, .launches = 1};
    if (experiment.check_safety && fault_) report.facts = {{*fault_, {"a.cu", 9}, fact::Race{}}};
    if (overruns_if_large_ && !on_card && spec.test.name == "Large.One")
      report.stray_write = {FindingKind::out_of_bounds, {"a.cu", 12}, fact::BadAccess{}};
    const bool passes = on_card ? card_is_lucky_ : passes_with_.contains(experiment.luck);
    return passes ? runs::passed(report) : runs::failed(FindingKind::wrong_result, 1, report);
  }

  Verdict verdict_on(CheckSpec spec) { return judge(Check{.spec = std::move(spec)}, context_); }
  Verdict tests(const std::string& filter = "Small.*") { return verdict_on(TestsSpec{{filter}}); }

  std::optional<FindingKind> fault_ = FindingKind::race;
  std::set<Luck> passes_with_;
  bool card_is_lucky_ = true;
  bool large_test_fits_ = true;
  bool overruns_if_large_ = false;
  Settings settings_;
  Context context_{assignment_, settings_, service_};
};

INSTANTIATE_TEST_SUITE_P(Hosts, FaultyAnswer, testing::Bool());

TEST_P(FaultyAnswer, AFaultThatSafetyChargesCostsNoTestAndNoCount) {
  passes_with_ = {Luck::forgiving};
  card_is_lucky_ = false;
  EXPECT_EQ(tests("*").earned, 1);
  EXPECT_THAT(tests().note, testing::HasSubstr("only by luck"));
  EXPECT_EQ(verdict_on(EfficiencySpec{{"Small.*"}, {{Metric::global_atomics, 1}}}).earned, 1);
  EXPECT_EQ(verdict_on(assignment_.checks.front().spec).earned, 0);
}

TEST_P(FaultyAnswer, ALuckyCardDoesNotSaveWhatTheForgivingRunFails) {
  const Verdict verdict = tests("*");
  EXPECT_EQ(verdict.earned + verdict.pending, 0);
}

TEST_P(FaultyAnswer, NothingIsForgivenForAKindThatNoCheckCharges) {
  passes_with_ = {Luck::forgiving};
  std::get<SafetySpec>(assignment_.checks.front().spec).kinds = {FindingKind::leak};
  EXPECT_EQ(tests().earned, 0);
}

TEST_P(FaultyAnswer, ASafetyCheckWorthNothingChargesNothing) {
  passes_with_ = {Luck::forgiving};
  assignment_.checks.front().points = 0;
  EXPECT_EQ(tests().earned, 0);
}

TEST_P(FaultyAnswer, ALostUpdateIsChargedBySafetyOrElseByTheTest) {
  passes_with_ = {Luck::usual};
  card_is_lucky_ = false;
  EXPECT_EQ(tests().earned, 1);
  assignment_.checks.clear();
  EXPECT_EQ(tests().earned, 0);
}

TEST_P(FaultyAnswer, AHarmlessRaceCostsNoTest) {
  passes_with_ = {Luck::usual, Luck::crowded};
  assignment_.checks.clear();
  EXPECT_EQ(tests().earned, 1);
}

TEST_P(FaultyAnswer, WhatOnlyACardCouldRunIsLostToARace) {
  passes_with_ = {Luck::usual};
  large_test_fits_ = false;
  for (const Verdict& verdict : {tests("Large.*"), verdict_on(SpeedSpec{{"Large.*"}})}) {
    EXPECT_EQ(verdict.earned + verdict.pending, 0);
    EXPECT_EQ(verdict.findings.at(0).where.line, 9);
  }
  EXPECT_EQ(runner_.count(runs::Manner::timed), 0);
}

TEST_P(FaultyAnswer, AStrayReadCostsNoSpeed) {
  fault_ = FindingKind::out_of_bounds;
  passes_with_ = {Luck::usual};
  const Verdict verdict = verdict_on(SpeedSpec{{"Large.*"}});
  EXPECT_EQ(GetParam() ? verdict.earned : verdict.pending, 1);
}

TEST_P(FaultyAnswer, AnOverrunInALargeTestAloneCostsThatTest) {
  fault_.reset();
  passes_with_ = {Luck::usual};
  overruns_if_large_ = true;
  EXPECT_EQ(tests("*").earned, 0.5);
  const Verdict verdict = tests("Large.*");
  EXPECT_EQ(verdict.earned + verdict.pending, 0);
  EXPECT_EQ(verdict.findings.at(0).where.line, 12);
  std::get<SafetySpec>(assignment_.checks.front().spec).kinds = {FindingKind::leak};
  EXPECT_EQ(tests("*").earned, 1);
}

TEST_P(FaultyAnswer, OneThatSpinsGetsNoWholeBudgetForALargeTest) {
  fault_.reset();
  assignment_.checks.push_back({.id = "results", .points = 10, .spec = TestsSpec{{"*"}}});
  std::atomic<std::uint64_t> greatest_budget = 0;
  runner_.answer = [&, answer = runner_.answer](const runs::Spec& spec) {
    runs::Record record = answer(spec);
    if (spec.whose == runs::Whose::reference || spec.manner != runs::Manner::emulated) return record;
    if (spec.runs_if_large) greatest_budget = spec.experiment.instruction_budget;
    return record.large ? record : runs::failed(FindingKind::timeout, 1, {.stop = protocol::Stop::budget});
  };
  tests("*");
  EXPECT_LT(greatest_budget, 100'000'000);
}

TEST_P(FaultyAnswer, ARefusedCopyIsNoOverrun) {
  fault_.reset();
  passes_with_ = {Luck::usual};
  runner_.answer = [answer = runner_.answer](const runs::Spec& spec) {
    runs::Record record = answer(spec);
    if (record.large && record.passed())
      record.executions.at(0).report.facts = {{FindingKind::out_of_bounds, {"a.cu", 12}, fact::StrayCopy{}}};
    return record;
  };
  EXPECT_EQ(tests("*").earned, 1);
}

TEST_P(FaultyAnswer, AnOverrunThatSafetyChargesCostsNoLargeTest) {
  fault_ = FindingKind::out_of_bounds;
  passes_with_ = {Luck::usual};
  overruns_if_large_ = true;
  EXPECT_EQ(tests("*").earned, 1);
}

TEST_P(FaultyAnswer, ARightAnswerRunsOnceForItsTestsAndSafety) {
  fault_.reset();
  passes_with_ = {Luck::usual};
  EXPECT_EQ(verdict_on(TestsSpec{.selection = {"Small.*"}, .require_kernel = false}).earned, 1);
  EXPECT_EQ(verdict_on(assignment_.checks.front().spec).earned, 1);
  EXPECT_EQ(runner_.count(runs::Manner::emulated), 1);
}

class ManyLaunches : public runs::WithFakeRuns {
 protected:
  /// The first test spends its budget on launches, and fails before its loop when kernels are skipped.
  Verdict verdict_beside(const runs::Record& second) {
    runner_.tests = {{"Small.First"}, {"Small.Second"}};
    runner_.answer = [&](const runs::Spec& spec) {
      if (spec.whose == runs::Whose::reference) return runs::passed();
      if (spec.experiment.skip_kernels) return runs::failed(FindingKind::wrong_result);
      if (spec.test.name == "Small.Second") return second;
      return runs::failed(FindingKind::timeout, 1,
                          {.warp_instructions = spec.experiment.instruction_budget,
                           .launches = 100'000,
                           .stop = protocol::Stop::budget});
    };
    assignment_.checks = {{.spec = TestsSpec{{"Small.*"}}}};
    return judge(assignment_.checks.front(), context_);
  }

  Settings settings_;
  Context context_{assignment_, settings_, service_};
};

TEST_F(ManyLaunches, AreChargedIfAnotherTestRunsAway) {
  const Verdict verdict =
      verdict_beside(runs::failed(FindingKind::timeout, 1, {.stop = protocol::Stop::calls}));
  EXPECT_EQ(verdict.earned + verdict.pending, 0);
}

TEST_F(ManyLaunches, StayPendingIfAnotherTestIsOnlyWrong) {
  EXPECT_EQ(verdict_beside(runs::failed(FindingKind::wrong_result)).pending, 0.5);
}

}  // namespace
}  // namespace cugrade::checks
