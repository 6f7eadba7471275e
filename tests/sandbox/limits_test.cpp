#include <sys/resource.h>

#include <csignal>

#include "feedback/endings.hpp"
#include "sandbox/fixture.hpp"

namespace cugrade::sandbox {
namespace {

std::string ending_of(const std::string& action, int count, const Limits& limits = {}) {
  return feedback::describe(run(probe(action, std::to_string(count)), as_program(limits)));
}

constexpr const char* fine = "exited with status 0";

TEST(Limit, Time) {
  for (const int threads : {0, 1, 8})
    EXPECT_EQ(ending_of("spin", threads, {.seconds = 0.1}), "did not finish within 0.1 s");
  EXPECT_EQ(run(shell("sleep 100 & sleep 100"), as_compiler({.seconds = 0.1})).ending, Ending::time_limit);
  EXPECT_EQ(run_trusted(probe("rest"), 0.1).ending, Ending::time_limit);
}

TEST(Limit, MemoryIsWhatIsResident) {
  EXPECT_EQ(ending_of("allocate", 40, {.memory_mb = 32}), "used more than 32 MB of memory");
  EXPECT_EQ(ending_of("allocate", 4000, {.memory_mb = 32}), "used more than 32 MB of memory");
  EXPECT_EQ(ending_of("memory-files", 40, {.memory_mb = 32}), "used more than 32 MB of memory");
  EXPECT_EQ(ending_of("allocate", 16, {.memory_mb = 32}), fine);
  EXPECT_EQ(ending_of("reserve", 0, {.memory_mb = 32}), fine);
}

TEST(Limit, Stack) {
  for (const char* action : {"recurse", "recurse-in-thread", "huge-frame"}) {
    EXPECT_EQ(ending_of(action, 0, {.stack_mb = 2}), "overflowed its stack of 2 MB") << action;
  }
  EXPECT_EQ(ending_of("huge-frame", 0, {.stack_mb = 64}), fine);
  EXPECT_THAT(ending_of("overrun-stack", 0), testing::StartsWith("crashed with a"));
  EXPECT_EQ(ending_of("raise", SIGSEGV), "crashed with a segmentation fault");
}

TEST(Limit, ProcessesAndThreads) {
  EXPECT_EQ(ending_of("threads", 7, {.processes = 8}), fine);
  EXPECT_EQ(ending_of("threads", 8, {.processes = 8}), "started more than 8 processes and threads");
  EXPECT_EQ(ending_of("threads-in-turn", 50, {.processes = 8}), fine);
  EXPECT_EQ(run(probe("forks", "20"), as_compiler({.processes = 8})).ending, Ending::process_limit);
}

TEST(Limit, OpenFiles) {
  EXPECT_EQ(ending_of("open", 13, {.files = 16}), fine);
  EXPECT_EQ(ending_of("open", 1000, {.files = 16}), "had more than 16 files open");
}

TEST(Limit, Disk) {
  EXPECT_EQ(ending_of("big-file", 2, {.disk_mb = 2}), fine);
  for (const auto& [action, count] :
       {std::pair{"big-file", 50}, {"small-files", 600}, {"unlinked-files", 3}}) {
    EXPECT_EQ(ending_of(action, count, {.disk_mb = 2}), "wrote more than 2 MB of files") << action;
  }
}

TEST(Limit, FilesThatWereThereBeforeAreNotCharged) {
  const TemporaryFolder folder;
  write_files(folder.path(), {{"input", std::string(3 << 20, 'x')}});
  Command command = probe("big-file", "1");
  command.folder = folder.path();
  EXPECT_EQ(feedback::describe(run(command, as_program({.disk_mb = 2}))), fine);
}

TEST(Limit, Output) {
  EXPECT_EQ(ending_of("print", 1024, {.output_kb = 1}), fine);
  EXPECT_EQ(ending_of("print", 1025, {.output_kb = 1}), "printed more than 1 KB");
  const Outcome flood = run({.arguments = {"yes"}}, as_program({.output_kb = 1}));
  EXPECT_EQ(flood.ending, Ending::output_limit);
  EXPECT_EQ(flood.output.size(), 1024);
  EXPECT_EQ(feedback::finding_for(flood).kind, FindingKind::limit);
}

TEST(Limit, TheShellsOwnPlayNoPart) {
  rlimit before{};
  getrlimit(RLIMIT_STACK, &before);
  const rlimit small{1 << 20, before.rlim_max};
  setrlimit(RLIMIT_STACK, &small);
  const Outcome outcome = run(shell("ulimit -s; ulimit -H -s"), as_program({.stack_mb = 4}));
  setrlimit(RLIMIT_STACK, &before);
  EXPECT_EQ(outcome.output, "4096\n4096\n");
}

TEST(Limit, OneThatCannotBeSetIsOurFailure) {
  EXPECT_THROW(run(probe("print"), as_program({.files = std::size_t{1} << 40})), GraderError);
}

}  // namespace
}  // namespace cugrade::sandbox
