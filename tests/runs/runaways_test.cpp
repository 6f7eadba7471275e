#include "runs/runaways.hpp"

#include <semaphore>

#include "runs/fake_runner.hpp"
#include "support/parallel.hpp"

namespace cugrade::runs {
namespace {

using testing::ElementsAre;

class RunawayLoops : public testing::Test {
 protected:
  /// The program is in a loop at that line, which ends only if it is `slow` and has the usual time.
  std::vector<Patience> tries_for(int line, bool slow = false, protocol::Experiment experiment = {}) {
    std::vector<Patience> tries;
    last_ = runaways_.run({.experiment = std::move(experiment)}, [&](const Spec& spec) {
      tries.push_back(spec.patience);
      if (slow && spec.patience == Patience::usual) return passed();
      Record record = failed(FindingKind::timeout, line);
      record.executions[0].outcome.ending = sandbox::Ending::time_limit;
      record.executions[0].outcome.limits.seconds = spec.patience == Patience::usual ? 7 : 1;
      record.executions[0].last_line = {"a.cu", line};
      return record;
    });
    return tries;
  }

  Runaways runaways_;
  Record last_;
};

TEST_F(RunawayLoops, OnlyTheFirstRunOfALoopWaitsForTheLimit) {
  EXPECT_THAT(tries_for(20), ElementsAre(Patience::brief, Patience::usual));
  EXPECT_THAT(tries_for(22), ElementsAre(Patience::brief));
  EXPECT_THAT(last_.failure.finding.message, testing::HasSubstr("7 s"));
  EXPECT_THAT(tries_for(90), ElementsAre(Patience::brief, Patience::after_a_hang));
}

TEST_F(RunawayLoops, ALoopThatAllocatesIsTheSameWhicheverLimitItMeets) {
  std::vector<Patience> tries;
  const auto allocate = [&](const Spec& spec) {
    const bool is_brief = tries.emplace_back(spec.patience) == Patience::brief;
    Record record = failed(is_brief ? FindingKind::limit : FindingKind::timeout, 0);
    record.executions[0].outcome = {
        .ending = is_brief ? sandbox::Ending::memory_limit : sandbox::Ending::time_limit,
        .peak_memory_mb = is_brief ? 256U : 3000U};
    return record;
  };
  runaways_.run({}, allocate);
  EXPECT_TRUE(runaways_.run({}, allocate).timed_out());
  EXPECT_THAT(tries, ElementsAre(Patience::brief, Patience::usual, Patience::brief));
}

TEST_F(RunawayLoops, ALoopOfCallsThatFillsTheMemoryIsWaitedForOnce) {
  std::vector<Patience> tries;
  const auto allocate = [&](const Spec& spec) {
    if (tries.emplace_back(spec.patience) == Patience::brief)
      return failed(FindingKind::timeout, 20,
                    {.facts = {{.where = {"a.cu", 20}}}, .stop = protocol::Stop::calls});
    Record record = failed(FindingKind::limit, 0);
    record.executions[0].outcome.ending = sandbox::Ending::memory_limit;
    return record;
  };
  runaways_.run({}, allocate);
  EXPECT_EQ(runaways_.run({}, allocate).failure.finding.kind, FindingKind::limit);
  EXPECT_THAT(tries, ElementsAre(Patience::brief, Patience::usual, Patience::brief));
}

TEST_F(RunawayLoops, OtherTestsHaveTheirBriefTriesDuringTheLongOne) {
  std::counting_semaphore<> brief_tries(0);
  int seen_meanwhile = 0;
  parallel_for(3, 1, [&](std::size_t /*test*/) {
    runaways_.run({}, [&](const Spec& spec) {
      if (spec.patience == Patience::brief) brief_tries.release();
      while (spec.patience == Patience::usual && seen_meanwhile < 3 &&
             brief_tries.try_acquire_for(std::chrono::seconds(20)))
        ++seen_meanwhile;
      Record record = failed(FindingKind::timeout, 20);
      record.executions[0].outcome.ending = sandbox::Ending::time_limit;
      return record;
    });
  });
  EXPECT_EQ(seen_meanwhile, 3);
}

TEST_F(RunawayLoops, ASlowProgramIsRestartedOnce) {
  EXPECT_THAT(tries_for(20, true), ElementsAre(Patience::brief, Patience::usual));
  EXPECT_THAT(tries_for(20, true), ElementsAre(Patience::usual));
  EXPECT_TRUE(last_.passed());
}

TEST_F(RunawayLoops, ASlowProgramStillGetsABriefTryWithNoKernels) {
  tries_for(20, true);
  EXPECT_THAT(tries_for(20, false, {.skip_kernels = true}), ElementsAre(Patience::brief, Patience::usual));
  EXPECT_THAT(tries_for(20, false, {.skip_kernels = true}), ElementsAre(Patience::brief));
}

TEST_F(RunawayLoops, ALoopThatIsEndlessOnlyWithNoKernelsKeepsItsTime) {
  tries_for(20, false, {.skip_kernels = true});
  tries_for(20, true);
  EXPECT_TRUE(last_.passed());
}

}  // namespace
}  // namespace cugrade::runs
