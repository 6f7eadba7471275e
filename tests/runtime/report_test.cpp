#include <gmock/gmock.h>

#include "feedback/facts.hpp"
#include "runtime/scenario.hpp"
#include "support/text.hpp"
#include "toolchain/line_table.hpp"

namespace cugrade::runtime {
namespace {

using protocol::Event;
using protocol::EventKind;
using protocol::Experiment;
using testing::ElementsAre;
using testing::HasSubstr;

const Experiment traced{.trace = true};

std::vector<Event> events_of(const Played& played, EventKind kind) {
  std::vector<Event> events = played.report.events;
  std::erase_if(events, [&](const Event& event) { return event.kind != kind; });
  return events;
}

std::string text_of_line(int line) {
  const std::string source = read_file(Path(CUGRADE_SOURCE_DIR) / "tests/runtime/programs/traced.cu");
  return std::string(lines_of(source).at(line - 1));
}

std::string text_at(const protocol::HostStack& stack) {
  return text_of_line(toolchain::LineTable(program_path("traced")).student_frames(stack).at(0).line);
}

TEST(Trace, ASiteIsACallAndItsCallers) {
  const std::vector<Event> calls = events_of(play("traced", "sites", traced), EventKind::call);
  ASSERT_EQ(calls.size(), 4);
  EXPECT_EQ(calls[0].name, "cudaMalloc");
  EXPECT_EQ(calls[0].call_class, CallClass::allocation);
  EXPECT_EQ(calls[0].bytes, 1000);
  EXPECT_THAT(calls[0].phases, ElementsAre(Phase::context, Phase::allocation));
  EXPECT_THAT(calls[1].phases, ElementsAre(Phase::allocation));
  EXPECT_EQ(calls[1].site, calls[0].site);
  EXPECT_TRUE(calls[1].stack.empty());
  EXPECT_NE(calls[2].site, calls[0].site);

  EXPECT_EQ(calls[3].name, "fill");
  EXPECT_THAT(calls[3].phases, ElementsAre(Phase::first_launch, Phase::kernel));
  EXPECT_THAT(text_at(calls[3].stack), HasSubstr("traced launch"));
}

TEST(Trace, KnowsHowMuchWasPrintedBeforeEachEvent) {
  const Played played = play("traced", "prints", traced);
  EXPECT_EQ(played.outcome.output, "122333444456671");
  std::vector<std::uint64_t> offsets;
  for (const Event& print : events_of(played, EventKind::print)) offsets.push_back(print.output_bytes);
  EXPECT_THAT(offsets, ElementsAre(0, 1, 3, 6, 10, 11, 13, 14));
  EXPECT_EQ(events_of(played, EventKind::call).at(0).output_bytes, 14);
}

TEST(Trace, IsEmptyUnlessAskedFor) {
  const Played played = play("traced", "phases", Experiment{});
  EXPECT_TRUE(played.report.events.empty());
  EXPECT_EQ(played.report.launches, 5);
}

TEST(Trace, GoesOnThroughStaticDestructors) {
  const Played played = play("traced", "calls_at_exit", traced);
  EXPECT_EQ(played.outcome.output, "cudaSuccess 1\n");
  EXPECT_EQ(played.report.events.back().kind, EventKind::print);
  EXPECT_EQ(played.report.launches, 2);
}

TEST(FailingSite, ReportsFailureEachTimeAndChangesNothingElse) {
  const Played clean = play("traced", "every_class", traced);
  ASSERT_THAT(clean.outcome.output, testing::StartsWith("count 1\nmarked 1\n"));
  std::set<CallClass> classes;
  for (const Event& failing : clean.report.events) {
    if (!failing.call_class) continue;
    SCOPED_TRACE(failing.name);
    classes.insert(*failing.call_class);
    const Played played =
        play("traced", "every_class", Experiment{.trace = true, .failing_sites = {failing.site}});
    EXPECT_EQ(played.outcome.output, clean.outcome.output);
    EXPECT_TRUE(played.report.facts.empty());

    int error = 0;
    std::vector<int> last_errors;
    for (const Event& event : events_of(played, EventKind::call)) {
      if (event.site == failing.site) error = event.result;
      if (event.call_class) {
        EXPECT_EQ(event.result % 256 != 0, event.site == failing.site) << event.name;
      } else {
        last_errors.push_back(event.result);
      }
    }
    EXPECT_THAT(last_errors, ElementsAre(error, error, 0));
  }
  // All but the libraries, which have tests of their own.
  EXPECT_EQ(classes.size(), names_of(CallClass{}).size() - 1);
}

TEST(SkipKernels, LaunchesSucceedAndDoNothing) {
  const Played played = play("traced", "every_class", Experiment{.skip_kernels = true, .trace = true});
  EXPECT_THAT(played.outcome.output, HasSubstr("marked 0"));
  EXPECT_THAT(played.report.events, testing::Each(testing::Field(&Event::result, 0)));
  EXPECT_EQ(played.report.launches, 1);
  EXPECT_EQ(played.report.warp_instructions, 0);
}

TEST(MissingWait, FindsNoResult) {
  EXPECT_EQ(play("traced", "missing_wait").outcome.output, "before 0 0\nafter 1 1\n");
}

TEST(Facts, SayOnceWhyACallWasRefused) {
  const auto seen = play("traced", "refused", Experiment{}).report.facts;
  ASSERT_EQ(seen.size(), 2);
  EXPECT_EQ(seen[0].kind, FindingKind::api_error);
  EXPECT_THAT(feedback::finding_for(seen[0]).message,
              testing::MatchesRegex(
                  "The launch of other failed with .*: 2048 threads per block; the limit is 1024."));
  EXPECT_THAT(text_at(seen[0].stack), HasSubstr("refused launch"));
  EXPECT_EQ(feedback::finding_for(seen[1]).message,
            "cudaMemcpy failed with \"invalid argument\": it covers 1001 bytes, but the destination has room "
            "for only 1000 bytes.");
  EXPECT_THAT(text_at(seen[1].stack), HasSubstr("refused copy"));
}

TEST(Facts, PlaceAKernelsFaultAtItsLine) {
  const Played played = play("traced", "stray", Experiment{});
  ASSERT_EQ(played.report.facts.size(), 1);
  const Finding fault = feedback::finding_for(played.report.facts[0]);
  EXPECT_EQ(fault.kind, FindingKind::out_of_bounds);
  EXPECT_THAT(fault.message, HasSubstr("In fill, thread 0 of block 0 made a write"));
  EXPECT_THAT(text_of_line(fault.where.line), HasSubstr("stray write"));
  EXPECT_TRUE(played.outcome.succeeded());
}

TEST(Stop, NamesAMissingFunction) {
  const Played played = play("traced", "missing", Experiment{});
  EXPECT_EQ(played.outcome.output, "before\n");
  EXPECT_EQ(played.report.stop, protocol::Stop::unsupported);
  EXPECT_THAT(feedback::finding_for(played.report.facts.at(0)).message, HasSubstr("cudaGetFuncBySymbol"));
  EXPECT_THAT(text_at(played.report.facts.at(0).stack), HasSubstr("missing function"));
}

TEST(Stop, EndsAnEndlessKernelOnTheBudget) {
  const Played played = play("traced", "never_ends", Experiment{.instruction_budget = 100'000});
  EXPECT_EQ(played.report.stop, protocol::Stop::budget);
  EXPECT_EQ(played.report.facts.at(0).kind, FindingKind::timeout);
  EXPECT_NEAR(played.report.warp_instructions, 100'000, 10'000);
}

TEST(SharedMemory, HoldsMoreAllocationsThanAProcessHasMappings) {
  const Played played = play("traced", "many_cells");
  EXPECT_EQ(played.outcome.output, "70000 right\n");
  EXPECT_THAT(played.report.facts, testing::IsEmpty());
}

TEST(SharedMemory, EndlessAllocatingIsAFloodOfCalls) {
  const Played played = play("traced", "endless_allocating", Experiment{.call_budget = 10'000'000});
  EXPECT_EQ(played.report.stop, protocol::Stop::calls);
  EXPECT_EQ(played.report.facts.at(0).kernel, "cudaMallocManaged");
}

TEST(SharedMemory, EndlessRegisteringMeetsALimitAndIsNoBreach) {
  const Played played = play("traced", "endless_registering");
  EXPECT_EQ(played.outcome.output, "cudaErrorMemoryAllocation\n");
  EXPECT_EQ(played.report.stop, protocol::Stop::none);
  EXPECT_EQ(played.report.facts.at(0).kind, FindingKind::limit);
}

TEST(Totals, AreWholeHoweverTheProgramEnds) {
  const Played played = play("traced", "ends_abruptly");
  EXPECT_TRUE(played.report.is_whole);
  EXPECT_EQ(played.report.launches, 3001);
  EXPECT_EQ(played.report.kernels, (protocol::KernelCounts{{"_Z4markPc", 3000}, {"_Z5otherv", 1}}));
  EXPECT_GE(played.report.warp_instructions, 3000 * 3);
}

}  // namespace
}  // namespace cugrade::runtime
