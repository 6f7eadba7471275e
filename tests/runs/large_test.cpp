#include "runs/emulated/large.hpp"

#include "runs/fake_runner.hpp"

namespace cugrade::runs {
namespace {

class LargeTest : public WithFakeRuns {
 protected:
  Record verdict_for(std::uint64_t needed, std::uint64_t by_the_reference, std::uint64_t seed = 7) {
    runner_.answer = [=](const Spec& spec) {
      const std::uint64_t wanted = spec.whose == Whose::reference ? by_the_reference : needed;
      if (wanted <= spec.experiment.instruction_budget) return passed({.warp_instructions = wanted});
      return failed(FindingKind::timeout, 1, {.stop = protocol::Stop::budget});
    };
    return emulate_large(service_, {.test = {"A.Large"}, .experiment = {.seed = seed}});
  }

  static constexpr std::uint64_t limit = most_instructions_of_a_large_test;
};

TEST_F(LargeTest, RunsIfTheReferenceFitsAndCountsThatOnceForAllSeeds) {
  EXPECT_TRUE(verdict_for(3 * limit, limit, 1).passed());
  EXPECT_TRUE(verdict_for(3 * limit, limit, 2).passed());
  EXPECT_EQ(runner_.count(Manner::emulated, Whose::reference), 1);
}

TEST_F(LargeTest, IsNotTriedIfTheReferenceDoesNotFit) {
  EXPECT_TRUE(verdict_for(1, limit + 1).needs_gpu);
  EXPECT_EQ(runner_.count(Manner::emulated), 0);
}

TEST_F(LargeTest, AFarSlowerAnswerIsPendingAndNotFailed) {
  const Record record = verdict_for(100 * limit, 1);
  EXPECT_TRUE(record.pending() && record.needs_gpu && record.large);
}

TEST_F(LargeTest, ALoopThatIsProvenEndlessFails) {
  runner_.answer = [](const Spec& spec) {
    return spec.whose == Whose::reference ? passed() : proven_endless();
  };
  EXPECT_TRUE(emulate_large(service_, {.test = {"A.Large"}}).timed_out());
}

TEST_F(LargeTest, AnAnswersRoomFollowsTheReferenceAndShrinksAfterAFailure) {
  constexpr std::uint64_t reference = 1'000'000;
  EXPECT_TRUE(verdict_for(200 * reference, reference, 1).pending());
  EXPECT_TRUE(verdict_for(140 * reference, reference, 2).passed());
  EXPECT_TRUE(emulate_large(service_, {.test = {"A.Large"}}, true).pending());
}

TEST_F(LargeTest, WithNoReferenceTheAnswerItselfMustFit) {
  runner_.with_reference = false;
  EXPECT_TRUE(verdict_for(limit, 0, 1).passed());
  EXPECT_TRUE(verdict_for(limit + 1, 0, 2).pending());
}

}  // namespace
}  // namespace cugrade::runs
