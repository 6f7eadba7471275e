#include <atomic>
#include <latch>

#include "runs/fake_runner.hpp"
#include "runs/reference.hpp"
#include "support/parallel.hpp"

namespace cugrade::runs {
namespace {

using Runs = WithFakeRuns;

TEST_F(Runs, EqualSpecsShareOneRunAcrossThreads) {
  runner_.answer = [](const Spec&) { return passed(); };
  parallel_for(16, 8, [&](std::size_t) { EXPECT_TRUE(service_.run({.test = {"A.One"}}).passed()); });
  EXPECT_EQ(runner_.performed.size(), 1);
}

TEST_F(Runs, EveryPartOfASpecMakesAnotherRun) {
  runner_.answer = [](const Spec&) { return passed(); };
  const std::vector<Spec> specs = {{},
                                   {.whose = Whose::reference},
                                   {.test = {"A.One"}},
                                   {.test = {.name = "A.One", .owner = "another check"}},
                                   {.main = ProgramInput{}},
                                   {.main = ProgramInput{.input = "1"}},
                                   {.manner = Manner::on_card},
                                   {.experiment = {.seed = 1}},
                                   {.experiment = {.failing_sites = {7}}},
                                   {.patience = Patience::generous},
                                   {.tool = {"--tool=racecheck"}}};
  for (const Spec& spec : specs) service_.run(spec);
  EXPECT_EQ(runner_.performed.size(), specs.size());
}

TEST_F(Runs, WorkUsesTheSpareThreadAndNestedWorkWaitsForNone) {
  std::latch both_started(2);
  std::atomic<int> done = 0;
  for (int round = 0; round < 2; ++round) {
    service_.for_each(2, [&](std::size_t) {
      if (round == 1) both_started.arrive_and_wait();
      service_.for_each(3, [&](std::size_t) { ++done; });
    });
  }
  EXPECT_EQ(done, 12);
}

TEST_F(Runs, AClassSharesTheReferencesCountsUnlessTheyFollowTheSeed) {
  runner_.answer = [](const Spec& spec) {
    return passed({.warp_instructions = spec.test.name == "steady" ? 5 : 5 + spec.experiment.seed});
  };
  const auto counted = [&](const char* name, std::uint64_t seed) {
    return counts_of_the_reference(service_, {.test = {name}, .experiment = {.seed = seed}})
        .executions.at(0)
        .report.warp_instructions;
  };
  for (std::uint64_t seed = 10; seed < 20; ++seed) EXPECT_EQ(counted("steady", seed), 5);
  EXPECT_EQ(runner_.performed.size(), 2);
  EXPECT_EQ(counted("varying", 10), 15);
}

}  // namespace
}  // namespace cugrade::runs
