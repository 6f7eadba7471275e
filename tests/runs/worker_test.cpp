#include "runs/worker.hpp"

#include <gmock/gmock.h>

#include "runs/early_end.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/compile.hpp"
#include "toolchain/elf_file.hpp"

namespace cugrade::runs {
namespace {

using testing::HasSubstr;

const std::string& probe_source() {
  static const std::string source = read_file(Path(CUGRADE_SOURCE_DIR) / "tests/runs/probe.cu");
  return source;
}

const Path& probe_library() {
  static const Path library =
      toolchain::compile(
          {.files = {{"probe.cu", probe_source()}}, .sources = {"probe.cu"}, .author = sandbox::Author::user})
          .library;
  return library;
}

Execution run_probe(const ProgramInput& input, Options options = {}) {
  options.author = sandbox::Author::user;
  return run_program(probe_library(), input, options);
}

std::string_view text_at(const SourceLine& where) { return lines_of(probe_source()).at(where.line - 1); }

const ProgramInput echo{{"echo", "two words"}, "typed", {{"data/in.txt", "given"}}};

TEST(RunProgram, PassesInputAndReturnsOutputStatusAndNewFiles) {
  const Execution execution = run_probe(echo);
  EXPECT_EQ(execution.outcome.output, "two words typed\n");
  EXPECT_EQ(execution.outcome.errors, "first\n");
  EXPECT_EQ(execution.outcome.exit_code, 7);
  EXPECT_EQ(execution.files, (FileSet{{"out.txt", "given!"}}));
  EXPECT_FALSE(early_end_of(execution));
}

TEST(RunProgram, AWorkerThatNeverStartsIsOurFailure) {
  // The loader lists the libraries, and exits.
  const Execution execution = run_probe(echo, {.environment = {{"LD_TRACE_LOADED_OBJECTS", "1"}}});
  EXPECT_THAT(early_end_of(execution).value().pending, HasSubstr("before it was ready"));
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

TEST(RunProgram, SharesRegisteredMemoryWithTheDevice) {
  EXPECT_EQ(run_probe({{"register"}}).outcome.output, "1 3 1 0\n");
}

TEST(RunProgram, AHostFunctionMayExit) {
  const Execution execution = run_probe({{"device", "exit-in-callback"}});
  EXPECT_EQ(execution.outcome.exit_code, 3);
  EXPECT_FALSE(early_end_of(execution));
}

TEST(Worker, CountsTheSameKernelsAsTheRecord) {
  const protocol::KernelCounts launched{{"_Z5storePi", 3}};
  EXPECT_EQ(run_probe({{"device", ""}}).kernels, launched);

  Worker worker({.author = sandbox::Author::user});
  ASSERT_TRUE(worker.load(probe_library()));
  protocol::Invoke invoke;
  for (const auto& function : toolchain::ElfFile(probe_library()).defined_functions()) {
    if (function.name == "launch_thrice") invoke.address = function.address;
  }
  const Descriptor none = memory_file();
  for (int request = 0; request < 2; ++request)
    EXPECT_EQ(worker.ask(invoke, {none.get(), none.get()}).value().kernels, launched);
}

TEST(Guest, FindsTheExperimentNowhere) {
  const std::string source = read_file(Path(CUGRADE_SOURCE_DIR) / "tests/runs/prying.cu");
  const Path library =
      toolchain::compile(
          {.files = {{"prying.cu", source}}, .sources = {"prying.cu"}, .author = sandbox::Author::user})
          .library;
  constexpr std::uint64_t mark = 0x5ec2e7f00d1e55a1;
  const Options options{.experiment = {.seed = mark,
                                       .instruction_budget = mark,
                                       .check_safety = true,
                                       .trace = true,
                                       .failing_sites = {mark}},
                        .author = sandbox::Author::user};
  EXPECT_EQ(run_program(library, {{std::to_string(~mark)}}, options).outcome.output, "searched\n");
  EXPECT_EQ(run_program(library, {{std::to_string(~mark), "keep"}}, options).outcome.output,
            "in memory\nsearched\n");
}

TEST(EarlyEnd, ADamagedLinkOrChannelIsSuspicious) {
  for (const Execution& execution :
       {run_probe({{"device", "scribble"}}), run_probe({{"device", "close-link"}}),
        run_probe(echo, {.environment = {{"CLOSE_CHANNEL", "1"}}})}) {
    const EarlyEnd early_end = early_end_of(execution).value();
    EXPECT_FALSE(early_end.is_pending());
    EXPECT_EQ(early_end.finding.value().kind, FindingKind::suspicious);
  }
}

TEST(EarlyEnd, ErasedNotesDoNotMakeACrashPending) {
  EXPECT_EQ(early_end_of(run_probe({{"erase-notes"}})).value().pending, "");
}

TEST(EarlyEnd, ALibraryThatTheMachineLacksIsPending) {
  std::string bytes = read_file(probe_library());
  bytes.replace(bytes.find("libc.so.6"), 4, "libQ");
  const TemporaryFolder folder;
  write_files(folder.path(), {{"probe.so", bytes}});
  const Execution execution =
      run_program(folder.path() / "probe.so", echo, {.author = sandbox::Author::user});
  EXPECT_THAT(early_end_of(execution).value().pending, HasSubstr("libQ.so.6 => not found"));
}

TEST(EarlyEnd, DataThatNoAnswerCouldHoldArePending) {
  Worker worker({.experiment = {.device_memory_mb = 1}, .author = sandbox::Author::user});
  ASSERT_TRUE(worker.load(probe_library()));
  protocol::Invoke invoke;
  protocol::Argument& buffer = invoke.invocation.arguments.emplace_back();
  buffer.passing = protocol::Passing::device_buffer;
  buffer.type.size = 1;
  buffer.count = 2 << 20;
  const Descriptor none = memory_file();
  EXPECT_FALSE(worker.ask(invoke, {none.get(), none.get()}));
  EXPECT_THAT(early_end_of(worker.finish()).value().pending, HasSubstr("do not fit"));
}

TEST(Guest, IsCheckedForLeaksWhenItSkipsItsExitHandlers) {
  const Options options{.experiment = {.check_safety = true}};
  const Execution execution = run_probe({{"device", "quit", "0"}}, options);
  ASSERT_EQ(execution.report.facts.size(), 1);
  EXPECT_EQ(execution.report.facts[0].kind, FindingKind::leak);
  EXPECT_TRUE(run_probe({{"device", "quit", "1"}}, options).report.facts.empty());
}

TEST(EarlyEnd, ADeviceThatFailsIsPending) {
  // It refuses so long an experiment.
  const Options options{
      .experiment = {.failing_sites = std::vector<protocol::SiteId>(protocol::longest_record)}};
  EXPECT_THAT(early_end_of(run_probe(echo, options)).value().pending, HasSubstr("emulated device failed"));
}

TEST(EarlyEnd, ADevicePointerOnTheHostIsNamed) {
  const Finding finding = early_end_of(run_probe({{"device", "device-pointer"}})).value().finding.value();
  EXPECT_EQ(finding.kind, FindingKind::host_pointer);
  EXPECT_THAT(text_at(finding.where), HasSubstr("*device = 2"));
}

TEST(EarlyEnd, ACrashIsAtTheStudentsLine) {
  const Finding finding = early_end_of(run_probe({{"crash"}})).value().finding.value();
  EXPECT_EQ(finding.kind, FindingKind::crash);
  EXPECT_THAT(text_at(finding.where), HasSubstr("*nowhere = 1"));
}

TEST(EarlyEnd, AProgramThatSleepsForEverTimesOut) {
  const Execution execution = run_probe({{"sleep"}}, {.limits = {.seconds = 0.2}});
  EXPECT_EQ(early_end_of(execution).value().finding.value().kind, FindingKind::timeout);
}

TEST(EarlyEnd, NonsenseOnTheChannelIsTheProgramsFault) {
  const EarlyEnd early_end = early_end_of(run_probe({{"nonsense"}})).value();
  EXPECT_FALSE(early_end.is_pending());
  EXPECT_EQ(early_end.finding.value().kind, FindingKind::suspicious);
}

TEST(EarlyEnd, WhatTheEmulatorLacksIsPending) {
  const EarlyEnd early_end = early_end_of(run_probe({{"missing"}})).value();
  EXPECT_TRUE(early_end.is_pending());
  EXPECT_THAT(early_end.finding.value().message, HasSubstr("cudaGetFuncBySymbol"));
}

TEST(EarlyEnd, ARecordThatIsNotWholeIsNoPass) {
  EXPECT_FALSE(early_end_in_record({}));
  EXPECT_TRUE(early_end_of({.lacks_record = true}));
  EXPECT_TRUE(early_end_in_record({.lacks_record = true}));
}

TEST(EarlyEnd, AStarvedProgramIsPending) {
  EXPECT_TRUE(early_end_of({.outcome = {.ending = sandbox::Ending::starved}}).value().is_pending());
}

TEST(EarlyEnd, AKernelsFaultIsFoundThoughTheProgramIgnoresIt) {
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
