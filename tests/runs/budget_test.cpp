#include "runs/emulated/budget.hpp"

#include "runs/fake_runner.hpp"

namespace cugrade::runs {
namespace {

class Budget : public WithFakeRuns {
 protected:
  /// The submission's instructions are spread over its launches.
  Record verdict_for(std::uint64_t needed, std::uint64_t by_the_reference, std::uint64_t launches = 1) {
    runner_.answer = [=, this](const Spec& spec) {
      if (spec.experiment.skip_kernels) return loop_is_endless_ ? failed(FindingKind::timeout) : passed();
      const std::uint64_t wanted = spec.whose == Whose::reference ? by_the_reference : needed;
      const std::uint64_t budget = spec.experiment.instruction_budget, each = wanted / launches;
      if (wanted <= budget) return passed({.warp_instructions = wanted});
      return failed(FindingKind::timeout, 1,
                    {.warp_instructions = budget,
                     .launches = budget / each + 1,
                     .stop = protocol::Stop::budget,
                     .stopped_launch_instructions = budget % each,
                     .stopped_share_of_blocks = blocks_end_ ? static_cast<double>(budget) / each : 0});
    };
    return emulate(service_, {.test = {"A.One"}});
  }

  static constexpr std::uint64_t million = 1'000'000, endless = UINT64_MAX;
  bool loop_is_endless_ = false;
  bool blocks_end_ = false;
};

TEST_F(Budget, ASmallRunNeverAsksTheReference) {
  EXPECT_TRUE(verdict_for(million, million).passed());
  EXPECT_EQ(runner_.performed.size(), 1);
}

TEST_F(Budget, ASlowAnswerGetsAMultipleOfTheReference) {
  EXPECT_TRUE(verdict_for(200 * million, million).passed());
}

TEST_F(Budget, AnEndlessKernelIsChargedAfterOneRunIfTheReferenceIsSmall) {
  EXPECT_TRUE(verdict_for(endless, 1000).timed_out());
  EXPECT_EQ(runner_.count(Manner::emulated), 1);
}

TEST_F(Budget, ALoopThatIsProvenEndlessNeedsNoOtherRun) {
  runner_.answer = [](const Spec& /*spec*/) { return proven_endless(); };
  EXPECT_TRUE(emulate(service_, {.test = {"A.One"}}).timed_out());
  EXPECT_EQ(runner_.performed.size(), 1);
  EXPECT_FALSE(may_be_only_long(proven_endless().executions.at(0)));
}

TEST_F(Budget, ManyBlocksThatEndAreWaitedFor) {
  blocks_end_ = true;
  EXPECT_TRUE(verdict_for(40 * million, 1000).passed());
}

TEST_F(Budget, FarTooManyBlocksThatEndAreLeftToACardAfterOneRun) {
  blocks_end_ = true;
  const Record record = verdict_for(2000 * million, million);
  EXPECT_TRUE(record.pending() && record.needs_gpu);
  EXPECT_EQ(runner_.count(Manner::emulated), 1);
}

TEST_F(Budget, CheckersDoNotWatchBlocksThatAPlainRunCannotFinish) {
  runner_.answer = [](const Spec& spec) {
    if (spec.whose == Whose::reference) return passed({.warp_instructions = million});
    return failed(FindingKind::timeout, 1,
                  {.warp_instructions = million,
                   .stop = protocol::Stop::budget,
                   .stopped_launch_instructions = million,
                   .stopped_share_of_blocks = 0.5});
  };
  EXPECT_TRUE(emulate(service_, {.test = {"A.One"}, .experiment = {.check_safety = true}}).pending());
  EXPECT_EQ(
      std::ranges::count_if(runner_.performed, [](const Spec& spec) { return spec.experiment.check_safety; }),
      1);
}

TEST_F(Budget, ManyShortLaunchesAreNotAnEndlessKernel) {
  EXPECT_TRUE(verdict_for(500 * million, 1000, 1000).passed());
}

TEST_F(Budget, EndlessLaunchesAreChargedWithNoLargerBudget) {
  loop_is_endless_ = true;
  EXPECT_TRUE(verdict_for(endless, 1000, endless / 1000).timed_out());
  EXPECT_EQ(runner_.count(Manner::emulated), 2);
}

TEST_F(Budget, WorkTooLargeForTheReferenceTooIsLeftToACard) {
  const Record record = verdict_for(endless, endless);
  EXPECT_TRUE(record.pending() && record.needs_gpu);
}

TEST_F(Budget, WithNoReferenceNothingIsCalledEndless) {
  runner_.with_reference = false;
  EXPECT_TRUE(verdict_for(endless, 0).pending());
}

}  // namespace
}  // namespace cugrade::runs
