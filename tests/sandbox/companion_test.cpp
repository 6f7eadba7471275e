#include "sandbox/fixture.hpp"

namespace cugrade::sandbox {
namespace {

struct Accompanied {
  Outcome outcome;
  std::string log;
};

/// As a companion, the probe takes its action from its first descriptor.
Accompanied run_beside(Command command, const std::string& action, const Limits& limits = {},
                       const Alone& alone = {}) {
  const Descriptor log = memory_file();
  const Descriptor orders = memory_file(action);
  command.companion = {probe("").arguments.front(), log.get(), {{3, orders.get()}}, alone};
  return {run(command, as_program(limits)), read_from_start(log.get(), 100)};
}

TEST(Companion, HearsOfTheEndAndIsWaitedFor) {
  const auto [outcome, log] = run_beside(probe("descriptor", "3"), "await-end");
  EXPECT_EQ(outcome.ending, Ending::exited);
  EXPECT_EQ(outcome.exit_code, 1) << "the process holds its companion's descriptor";
  EXPECT_EQ(log, "ended\n");
}

TEST(Companion, ItsEarlyEndIsTheProcesssToo) {
  EXPECT_EQ(run_beside(probe("rest"), "address").outcome.ending, Ending::deserted);
}

TEST(Companion, ItsMemoryCounts) {
  const Outcome outcome = run_beside(probe("rest"), "allocate 300", {.memory_mb = 64}).outcome;
  EXPECT_EQ(outcome.ending, Ending::memory_limit);
}

TEST(Companion, TheProcessCannotTakeItsMemory) {
  const Outcome outcome = run_beside(probe("allocate", "1500"), "await-end", {}, {.memory_mb = 32}).outcome;
  EXPECT_EQ(outcome.ending, Ending::memory_limit);
  EXPECT_EQ(outcome.limits.memory_mb, 32);
}

TEST(Companion, ItsTimeCountsAfterTheProcessHasEnded) {
  EXPECT_EQ(run_beside(probe("address"), "spin 1", {.seconds = 0.3}).outcome.ending, Ending::time_limit);
}

TEST(Companion, CannotWriteTheFolder) {
  if (mechanism() != Mechanism::landlock && mechanism() != Mechanism::user_id)
    GTEST_SKIP() << "only Landlock and user ids part the two";
  const TemporaryFolder folder;
  Command command = probe("rest");
  command.folder = folder.path();
  EXPECT_EQ(run_beside(command, "write " + (folder.path() / "x").string()).outcome.ending, Ending::deserted);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace cugrade::sandbox
