// Each kind of check, on made-up records.

#include <atomic>

#include "checks/judge.hpp"
#include "grading/blame.hpp"
#include "runs/fake_runner.hpp"

namespace cugrade::checks {
namespace {

using enum FindingKind;
using protocol::Event;
using protocol::EventKind;
using runs::failed;
using runs::Manner;
using runs::passed;
using runs::Record;
using runs::Spec;
using runs::Whose;
using testing::HasSubstr;

class Verdicts : public runs::WithFakeRuns {
 protected:
  Verdicts() { runner_.tests = {{"A.One"}, {"A.Two"}, {"A.Three"}, {"A.Four", true}}; }

  Verdict verdict_on(CheckSpec spec) {
    const Check check{.spec = std::move(spec)};
    return grading::spare_what_the_reference_suffers(judge(check, context_), check, context_);
  }

  /// The reference passes everything, and nothing passes with its kernels skipped.
  void submission_gives(const std::function<Record(const Spec&)>& answer) {
    runner_.answer = [answer](const Spec& spec) {
      if (spec.experiment.skip_kernels) return failed(wrong_result);
      return spec.whose == Whose::reference ? passed() : answer(spec);
    };
  }

  Settings settings_;
  Context context_{assignment_, settings_, service_};
};

TEST_F(Verdicts, TestsHaveEqualSharesAndOnlyFailedOnesAreTriedOnTheReference) {
  submission_gives([](const Spec& spec) {
    if (spec.test.name == "A.Two") return failed(wrong_result);
    return spec.test.name == "A.Three" ? Record::undecided(spec.test, "It is too large.") : passed();
  });
  const Verdict verdict = verdict_on(TestsSpec());
  EXPECT_EQ(verdict.earned, 0.5);
  EXPECT_EQ(verdict.pending, 0.25);
  for (const Spec& spec : runner_.performed) {
    if (spec.whose == Whose::reference) {
      EXPECT_EQ(spec.test.name, "A.Two");
    }
  }
  EXPECT_EQ(verdict_on(TestsSpec{.partial_credit = false}).earned, 0);
}

TEST_F(Verdicts, ATestThatTheReferenceFailsTooIsPendingAndAnotherStaysLost) {
  runner_.answer = [](const Spec& spec) {
    if (spec.test.name == "A.One") return failed(crash, 3);
    const bool is_wrong =
        spec.experiment.skip_kernels || (spec.test.name == "A.Two" && spec.whose == Whose::submission);
    return is_wrong ? failed(wrong_result) : passed();
  };
  const Verdict verdict = verdict_on(TestsSpec());
  EXPECT_EQ(verdict.earned, 0.5);
  EXPECT_EQ(verdict.pending, 0.25);
  EXPECT_THAT(verdict.note, HasSubstr("the course's fault"));
}

TEST_F(Verdicts, OneFindingCanBePartlyTheCoursesAndPartlyTheStudents) {
  runner_.answer = [](const Spec& spec) {
    return spec.whose == Whose::submission || spec.test.name == "A.One" || spec.experiment.skip_kernels
               ? failed(wrong_result)
               : passed();
  };
  const Verdict verdict = verdict_on(TestsSpec());
  EXPECT_EQ(verdict.pending, 0.25);
  EXPECT_FALSE(verdict.findings.at(0).advisory);
  EXPECT_THAT(verdict.findings.at(0).tests, testing::ElementsAre("A.Two", "A.Three", "A.Four"));
  EXPECT_EQ(verdict_on(TestsSpec{.partial_credit = false}).pending, 0);
}

TEST_F(Verdicts, ResultsThatNoKernelMadeEarnNothing) {
  runner_.with_reference = false;
  runner_.answer = [](const Spec&) { return passed(); };
  const Verdict verdict = verdict_on(TestsSpec());
  EXPECT_EQ(verdict.earned, 0);
  EXPECT_EQ(verdict.findings.at(0).kind, no_kernel);
}

TEST_F(Verdicts, OtherKernelsOnTheCardAreFlagged) {
  settings_.card.emplace();
  submission_gives([](const Spec& spec) {
    Record record = passed();
    record.kernels = {{spec.manner == Manner::on_card ? "quick" : "careful", 1}};
    return record;
  });
  for (const CheckSpec& spec : {CheckSpec(TestsSpec()), CheckSpec(SafetySpec())}) {
    const Finding flag = verdict_on(spec).findings.at(0);
    EXPECT_EQ(flag.kind, suspicious);
    EXPECT_THAT(flag.staff_detail, HasSubstr("on the card, quick; on the emulator, careful"));
  }
}

TEST_F(Verdicts, SafetyIsLostToOneFaultAndSharesTheRunThatExplainedAWrongResult) {
  submission_gives([](const Spec& spec) {
    if (spec.test.name != "A.Two") return passed();
    protocol::RuntimeReport report{.launches = 1};
    if (spec.experiment.check_safety) report.facts = {{race, {"a.cu", 9}, fact::Race{}}};
    return failed(wrong_result, 1, report);
  });
  EXPECT_EQ(verdict_on(TestsSpec()).findings.at(0).kind, race);
  const Verdict verdict = verdict_on(SafetySpec());
  EXPECT_EQ(verdict.earned + verdict.pending, 0);
  EXPECT_EQ(verdict.findings.at(0).where.line, 9);
  const auto is_the_checked_run = [](const Spec& spec) {
    return spec.whose == Whose::submission && spec.test.name == "A.Two" && spec.experiment.check_safety;
  };
  EXPECT_EQ(std::ranges::count_if(runner_.performed, is_the_checked_run), 1);
  EXPECT_EQ(verdict_on(SafetySpec{.kinds = {leak}}).earned, 1);
}

TEST_F(Verdicts, AnExitBeforeABarrierCostsPointsOnlyWhereTheRubricSaysSo) {
  submission_gives([](const Spec&) {
    const protocol::Fact exit{.kind = FindingKind::barrier_divergence,
                              .where = {"a.cu", 9},
                              .what = fact::MissedBarrier{.instead = fact::MissedBarrier::Instead::left},
                              .is_doubtful = true};
    protocol::RuntimeReport report{.launches = 1};
    report.facts = {exit};
    return passed(report);
  });
  const Verdict usual = verdict_on(SafetySpec());
  EXPECT_EQ(usual.earned, 1);
  EXPECT_TRUE(usual.findings.at(0).advisory);
  const Verdict strict = verdict_on(SafetySpec{.strict_barriers = true});
  EXPECT_EQ(strict.earned + strict.pending, 0);
  EXPECT_FALSE(strict.findings.at(0).advisory);
}

TEST_F(Verdicts, SafetyNeverPassesOnARecordThatIsNotWhole) {
  submission_gives(
      [](const Spec& spec) { return Record::undecided(spec.test, "There is no whole record."); });
  EXPECT_EQ(verdict_on(SafetySpec()).pending, 1);
}

TEST_F(Verdicts, EfficiencyBoundsAreAbsoluteOrRelative) {
  runner_.answer = [](const Spec& spec) {
    const std::uint64_t atomics = spec.whose == Whose::reference ? 10 : 30;
    return passed({.counts = {{.where = {"a.cu", 4}, .warp_instructions = 1, .global_atomics = atomics}},
                   .warp_instructions = 1,
                   .launches = 1});
  };
  const auto share_with = [&](double at_most, bool relative) {
    return verdict_on(EfficiencySpec{.bounds = {{Metric::global_atomics, at_most, relative}}}).earned;
  };
  EXPECT_EQ(share_with(3, true), 1);
  EXPECT_EQ(share_with(2, true), 0);
  EXPECT_EQ(share_with(120, false), 1);
  EXPECT_EQ(share_with(119, false), 0);
}

TEST_F(Verdicts, SpeedFollowsTheRatioAndADoubtedTimeIsPending) {
  runs::Measurement measured;
  submission_gives([&](const Spec&) { return Record{.measurement = measured}; });
  EXPECT_EQ(verdict_on(SpeedSpec()).pending, 1);
  settings_.card.emplace();
  const SpeedSpec spec{.full_marks_ratio = 2, .zero_marks_ratio = 8};
  for (const auto& [ratio, share] : {std::pair{2.0, 1.0}, {4.0, 0.5}, {9.0, 0.0}}) {
    measured = {ratio, 1, ratio};
    EXPECT_NEAR(verdict_on(spec).earned, share, 1e-9);
  }
  measured.suspicion = "it is too quick";
  EXPECT_EQ(verdict_on(spec).pending, 1);
}

Record printing(const std::string& output, std::vector<Event> events) {
  Record record = passed({.events = std::move(events)});
  record.executions.front().outcome.output = output;
  return record;
}

TEST_F(Verdicts, ErrorHandlingChargesTheClassOfACallWhoseFailureChangesNothing) {
  runner_.with_reference = false;
  runner_.answer = [](const Spec& spec) {
    std::vector<Event> events = {{EventKind::call, "cudaMalloc", CallClass::allocation, 1, {10}},
                                 {EventKind::call, "cudaFree", CallClass::free, 2, {20}}};
    const std::vector<protocol::SiteId>& failing = spec.experiment.failing_sites;
    if (failing.empty()) return printing("", events);
    events.at(failing.front() - 1).result = 1;
    if (failing.front() == 1) events.pop_back();
    return printing(failing.front() == 1 ? "out of memory\n" : "", events);
  };
  const Verdict verdict = verdict_on(ErrorHandlingSpec());
  EXPECT_EQ(verdict.earned, 0.5);
  EXPECT_EQ(verdict.findings.at(0).where.line, 20);
}

TEST_F(Verdicts, ACheckForOneErrorCodeIsNoCheck) {
  runner_.with_reference = false;
  runner_.answer = [](const Spec& spec) {
    const bool notices = !spec.experiment.failing_sites.empty() && !spec.experiment.fails_unusually;
    return printing(notices ? "out of memory\n" : "",
                    {{EventKind::call, "cudaMalloc", CallClass::allocation, 1, {10}}});
  };
  const Verdict verdict = verdict_on(ErrorHandlingSpec());
  EXPECT_EQ(verdict.earned, 0);
  EXPECT_THAT(verdict.findings.at(0).hint, HasSubstr("not with one error code"));
}

TEST_F(Verdicts, MustReportAsksForAMessageAndAFailingStatus) {
  runner_.with_reference = false;
  runner_.answer = [](const Spec& spec) {
    const std::vector<Event> events = {{EventKind::call, "cudaMalloc", CallClass::allocation, 1, {10}},
                                       {EventKind::call, "cudaMemcpy", CallClass::copy, 2, {20}},
                                       {EventKind::call, "cudaFree", CallClass::free, 3, {30}}};
    if (spec.experiment.failing_sites.empty()) return printing("", events);
    const protocol::SiteId site = spec.experiment.failing_sites.front();
    Record record = printing(site == 1 ? "" : "failed\n", {events.begin(), events.begin() + site});
    record.executions.at(0).outcome.exit_code = site == 2 ? 0 : 1;
    return record;
  };
  EXPECT_EQ(verdict_on(ErrorHandlingSpec{.must_stop = true}).earned, 1);
  const Verdict verdict = verdict_on(ErrorHandlingSpec{.must_report = true});
  ASSERT_EQ(verdict.findings.size(), 2U);
  EXPECT_EQ(verdict.findings[0].message, "when cudaMalloc fails, the program stops and does not say why");
  EXPECT_EQ(verdict.findings[1].message,
            "when cudaMemcpy fails, the program ends with status 0, which means success");
}

TEST_F(Verdicts, OutputThatVariesByItselfIsNoSignOfAnErrorCheck) {
  runner_.with_reference = false;
  std::atomic<int> runs = 0;
  runner_.answer = [&](const Spec& spec) {
    const Event call{.name = "cudaFree",
                     .call_class = CallClass::free,
                     .site = 1,
                     .stack = {20},
                     .result = spec.experiment.failing_sites.empty() ? 0 : 1};
    return printing("cycles: " + std::to_string(++runs) + "\n", {call});
  };
  EXPECT_EQ(verdict_on(ErrorHandlingSpec()).earned, 0);
}

TEST_F(Verdicts, FairTimingChargesATimeThatGrowsWithAnExcludedPhase) {
  runner_.with_reference = false;
  runner_.answer = [](const Spec& spec) {
    const protocol::Delay delay = spec.experiment.delay.value_or(protocol::Delay());
    const double kernel = 1 + (delay.phase == Phase::kernel ? 1e3 * delay.seconds : 0);
    const double both = kernel + 1 + (delay.phase == Phase::allocation ? 1e3 * delay.seconds : 0);
    return printing("Fair: " + std::to_string(kernel) + " ms\nUnfair: " + std::to_string(both) + " ms\n",
                    {{EventKind::call, "cudaMalloc", CallClass::allocation, 1, {10}, {Phase::allocation}},
                     {EventKind::call, "add", CallClass::launch, 2, {20}, {Phase::kernel}}});
  };
  const auto kernel_alone = [](const std::string& label) {
    return TimerRule{
        .label = label, .covers = {Phase::kernel}, .excludes = {Phase::allocation}, .labels = {label}};
  };
  const Verdict verdict =
      verdict_on(FairTimingSpec{.timers = {kernel_alone("Fair"), kernel_alone("Unfair")}});
  EXPECT_EQ(verdict.earned, 0.5);
  EXPECT_EQ(verdict.findings.at(0).where.line, 10);
}

}  // namespace
}  // namespace cugrade::checks
