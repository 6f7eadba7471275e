#include "runs/gpu/second_opinion.hpp"

#include "runs/emulated/large.hpp"
#include "runs/fake_runner.hpp"

namespace cugrade::runs {
namespace {

using enum FindingKind;
using testing::HasSubstr;

class SecondOpinion : public WithFakeRuns {
 protected:
  SecondOpinion() {
    runner_.answer = [this](const Spec& spec) {
      if (spec.manner == Manner::card_check) return Record{.card = card_};
      if (spec.manner == Manner::emulated) return emulated_;
      return spec.patience == Patience::brief || spec.patience == Patience::after_a_hang ? first_try_
                                                                                         : second_try_;
    };
  }

  Record decide(const std::string& test = "A.One") { return judge_.decide({.test = {test}}); }

  Record first_try_ = passed(), second_try_ = passed(), emulated_ = passed();
  protocol::CardState card_{.free_bytes = 1ULL << 34};
  CardJudge judge_{service_};
};

TEST_F(SecondOpinion, APassCostsOneRun) {
  EXPECT_TRUE(decide().passed());
  EXPECT_EQ(runner_.performed.size(), 1);
}

TEST_F(SecondOpinion, AFaultGetsTheEmulatorsLineAndIsShownToTheCardOnce) {
  first_try_ = failed(crash, 1);
  emulated_ = failed(out_of_bounds, 7);
  for (const char* test : {"A.One", "A.Two"}) EXPECT_EQ(decide(test).failure.finding.where.line, 7);
  EXPECT_EQ(runner_.count(Manner::on_card), 1);
}

TEST_F(SecondOpinion, ALargeTestWithAKnownFaultIsNotShownToTheCard) {
  first_try_ = emulated_ = failed(crash, 7);
  runner_.answer = [usual = runner_.answer](const Spec& spec) {
    if (spec.whose == Whose::reference) return passed();
    const bool is_left =
        spec.test.name == "A.Large" && spec.manner == Manner::emulated && !spec.runs_if_large;
    return is_left ? left_to_a_card(spec.test) : usual(spec);
  };
  for (const char* test : {"A.One", "A.Large"}) EXPECT_TRUE(decide(test).failed());
  EXPECT_EQ(runner_.count(Manner::on_card), 1);
}

TEST_F(SecondOpinion, AFaultOfTheCardAloneGetsASecondTry) {
  first_try_ = failed(crash);
  EXPECT_TRUE(decide().passed());
  second_try_ = failed(crash);
  EXPECT_TRUE(decide("A.Two").failed());
}

TEST_F(SecondOpinion, ABrokenOrFullCardLeavesTheTestPending) {
  first_try_ = failed(crash);
  card_.free_bytes = 1 << 20;
  EXPECT_THAT(decide().reason, HasSubstr("only 1 MB"));
  card_.problem = "It is broken.";
  EXPECT_EQ(decide("A.Two").reason, "It is broken.");
}

TEST_F(SecondOpinion, ATimeOutIsChargedOnAQuietCardOnlyAndThenHurriesTheRest) {
  first_try_ = second_try_ = failed(timeout);
  card_.latency_seconds = 0.1;
  EXPECT_THAT(decide().reason, HasSubstr("too busy"));
  card_.latency_seconds = 0;
  EXPECT_TRUE(decide("A.Two").timed_out());
  runner_.performed.clear();
  EXPECT_TRUE(decide("A.Three").timed_out());
  EXPECT_EQ(runner_.performed.front().patience, Patience::after_a_hang);
  EXPECT_EQ(runner_.count(Manner::on_card), 1);
}

TEST_F(SecondOpinion, ATimeOutOnAQuietCardWaitsForOneTimeLimit) {
  first_try_ = second_try_ = failed(timeout);
  EXPECT_TRUE(decide().timed_out());
  std::vector<Patience> tries;
  for (const Spec& spec : runner_.performed) {
    if (spec.manner == Manner::on_card) tries.push_back(spec.patience);
  }
  EXPECT_THAT(tries, testing::ElementsAre(Patience::brief, Patience::usual));
}

TEST_F(SecondOpinion, AWrongValueOfALongTestIsNotReplayedWhole) {
  first_try_ = failed(wrong_result);
  emulated_ = failed(timeout, 1, {.stop = protocol::Stop::budget});
  runner_.answer = [usual = runner_.answer](const Spec& spec) {
    return spec.experiment.skip_kernels ? failed(wrong_result) : usual(spec);
  };
  EXPECT_EQ(decide().failure.finding.kind, wrong_result);
  for (const Spec& spec : runner_.performed) EXPECT_LE(spec.experiment.instruction_budget, 10'000'000);
}

TEST_F(SecondOpinion, AWrongValueIsLeftToStaffOnlyIfTheEmulatorFindsTheCodeSound) {
  first_try_ = failed(wrong_result);
  EXPECT_THAT(decide().reason, HasSubstr("staff must decide"));
  emulated_ = passed({.facts = {{.kind = race}}});
  EXPECT_TRUE(decide("A.Two").failed());
  EXPECT_EQ(runner_.count(Manner::on_card), 2);
}

TEST_F(SecondOpinion, ACrashOnlyInTheCodeOfAnOlderCardIsLeftToStaff) {
  first_try_ = second_try_ = failed(crash);
  first_try_.ran_older_code = true;
  EXPECT_TRUE(decide().pending());
}

}  // namespace
}  // namespace cugrade::runs
