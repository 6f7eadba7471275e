#include "runs/worker.hpp"

#include <gmock/gmock.h>

#include "runs/trouble.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/compile.hpp"

namespace cugrade::runs {
namespace {

using testing::HasSubstr;

const std::string& probe_source() {
  static const std::string source = read_file(Path(CUGRADE_SOURCE_DIR) / "tests/runs/probe.cu");
  return source;
}

Execution run_probe(const ProgramInput& input, Options options = {}) {
  static const Path library =
      toolchain::compile(
          {.files = {{"probe.cu", probe_source()}}, .sources = {"probe.cu"}, .author = sandbox::Author::user})
          .library;
  options.author = sandbox::Author::user;
  return run_program(library, input, options);
}

std::string_view text_at(const SourceLine& where) { return lines_of(probe_source()).at(where.line - 1); }

const ProgramInput echo{{"echo", "two words"}, "typed", {{"data/in.txt", "given"}}};

TEST(RunProgram, PassesInputAndReturnsOutputStatusAndNewFiles) {
  const Execution execution = run_probe(echo);
  EXPECT_EQ(execution.outcome.output, "two words typed\n");
  EXPECT_EQ(execution.outcome.errors, "first\n");
  EXPECT_EQ(execution.outcome.exit_code, 7);
  EXPECT_EQ(execution.files, (FileSet{{"out.txt", "given!"}}));
  EXPECT_FALSE(trouble_with(execution));
}

TEST(RunProgram, AWorkerThatNeverStartsIsOurFailure) {
  // The loader lists the libraries, and exits.
  const Execution execution = run_probe(echo, {.environment = {{"LD_TRACE_LOADED_OBJECTS", "1"}}});
  EXPECT_THAT(trouble_with(execution).value().pending, HasSubstr("before it was ready"));
}

TEST(RunProgram, MergesStreams) {
  EXPECT_EQ(run_probe(echo, {.streams = sandbox::Streams::merged}).outcome.output,
            "first\ntwo words typed\n");
}

TEST(RunProgram, DoesNotFollowALinkThatTheProgramLeft) {
  const TemporaryFolder outside;
  write_files(outside.path(), {{"secret", "hidden"}});
  const Execution execution = run_probe({{"link", outside.path() / "secret"}});
  EXPECT_TRUE(execution.outcome.succeeded());
  EXPECT_TRUE(execution.files.empty());
}

TEST(Trouble, ACrashIsAtTheStudentsLine) {
  const Finding finding = trouble_with(run_probe({{"crash"}})).value().finding.value();
  EXPECT_EQ(finding.kind, FindingKind::crash);
  EXPECT_THAT(text_at(finding.where), HasSubstr("*nowhere = 1"));
}

TEST(Trouble, AProgramThatSleepsForEverTimesOut) {
  const Execution execution = run_probe({{"sleep"}}, {.limits = {.seconds = 0.2}});
  EXPECT_EQ(trouble_with(execution).value().finding.value().kind, FindingKind::timeout);
}

TEST(Trouble, NonsenseOnTheChannelIsTheProgramsFault) {
  const Trouble trouble = trouble_with(run_probe({{"nonsense"}})).value();
  EXPECT_FALSE(trouble.is_pending());
  EXPECT_EQ(trouble.finding.value().kind, FindingKind::suspicious);
}

TEST(Trouble, WhatTheEmulatorLacksIsPending) {
  const Trouble trouble = trouble_with(run_probe({{"graph"}})).value();
  EXPECT_TRUE(trouble.is_pending());
  EXPECT_THAT(trouble.finding.value().message, HasSubstr("cudaGraphCreate"));
}

TEST(Trouble, ARecordThatIsNotWholeIsNoPass) {
  EXPECT_FALSE(trouble_with_record({}));
  EXPECT_TRUE(trouble_with({.lacks_record = true}));
  EXPECT_TRUE(trouble_with_record({.lacks_record = true}));
}

TEST(Trouble, AStarvedProgramIsPending) {
  EXPECT_TRUE(trouble_with({.outcome = {.ending = sandbox::Ending::starved}}).value().is_pending());
}

TEST(Trouble, AKernelsFaultIsFoundThoughTheProgramIgnoresIt) {
  const Finding fault = first_fault(run_probe({{"fault"}}).report).value();
  EXPECT_THAT(text_at(fault.where), HasSubstr("*where = 1"));
}

// The toolkit's own runtime would be found in its place, and every CUDA call would fail.
TEST(WorkerDeathTest, WithoutTheEmulatedRuntimeNothingRuns) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const auto start_in_an_empty_prefix = [] {
    try {
      const TemporaryFolder prefix;
      std::filesystem::create_directories(prefix.path() / "lib/cugrade");
      std::filesystem::create_symlink(WARDEN_PROGRAM, prefix.path() / "lib/cugrade/cugrade-warden");
      setenv("CUGRADE_PREFIX", prefix.path().c_str(), 1);
      const Worker worker({});
    } catch (const GraderError& error) {
      std::fputs(error.what(), stderr);
      std::abort();
    }
  };
  EXPECT_DEATH(start_in_an_empty_prefix(), "libcudart.* is missing");
}

}  // namespace
}  // namespace cugrade::runs
