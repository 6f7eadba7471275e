#include "runs/runaways.hpp"

#include "runs/fake_runner.hpp"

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

TEST_F(RunawayLoops, ASlowProgramIsRestartedOnce) {
  EXPECT_THAT(tries_for(20, true), ElementsAre(Patience::brief, Patience::usual));
  EXPECT_THAT(tries_for(20, true), ElementsAre(Patience::usual));
  EXPECT_TRUE(last_.passed());
}

TEST_F(RunawayLoops, ALoopThatIsEndlessOnlyWithNoKernelsKeepsItsTime) {
  tries_for(20, false, {.skip_kernels = true});
  tries_for(20, true);
  EXPECT_TRUE(last_.passed());
}

}  // namespace
}  // namespace cugrade::runs
