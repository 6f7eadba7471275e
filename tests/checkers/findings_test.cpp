// Every case in cases/ gives exactly the findings that its comments announce.

#include <fmt/core.h>

#include "checkers/case_program.hpp"
#include "support/thread_budget.hpp"

namespace cugrade {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

class Cases : public testing::TestWithParam<const char*> {};

TEST_P(Cases, GiveTheirMarkedFindingsOnceAndNoOthers) {
  const std::string program = GetParam();
  const std::vector<std::string> names = cases_of(program);
  ASSERT_GE(names.size(), 5);
  for (const std::string& name : names) {
    const runs::Execution execution = run_cases(program, {name});
    EXPECT_EQ(name_of(execution.report.stop), "none") << name;
    std::vector<Finding> findings = checks::audit_safety(execution).findings;
    feedback::drop_notes_on_early_returns(findings, case_program(program).files);
    expect_marked_findings(program, name, findings);
  }
}

TEST_P(Cases, LeaveTheSameRecordWithOneThreadOrSeveral) {
  const std::size_t usual = thread_budget();
  for (const std::string& name : cases_of(GetParam())) {
    const auto record_with = [&](std::size_t threads) {
      set_thread_budget(threads, true);
      const runs::Execution execution = run_cases(GetParam(), {name});
      return protocol::encode(execution.report) + execution.outcome.output;
    };
    EXPECT_TRUE(record_with(1) == record_with(3)) << name;
  }
  set_thread_budget(usual);
}

INSTANTIATE_TEST_SUITE_P(Checkers, Cases,
                         testing::Values("addresses", "unwritten", "races", "streams", "barriers",
                                         "libraries", "copies", "matrices", "variables", "locks"),
                         [](const auto& program) { return program.param; });

void expect_message(const std::string& program, const std::string& name, const std::string& pattern) {
  EXPECT_THAT(findings_of_case(program, name),
              ElementsAre(Field(&Finding::message, testing::MatchesRegex(pattern))));
}

TEST(Wording, AnOverrunNamesThreadElementAndAllocation) {
  expect_message("addresses", "global_overrun",
                 "In fill_unguarded, thread 232 of block 3 wrote out.1000., but 'out' has 1000 elements.");
  expect_message("addresses", "kernel_after_free",
                 "In set_one, thread 0 wrote out.0., which had been freed.");
  expect_message("addresses", "global_underrun",
                 ".* thread 0 of block 0 read in.-1., but 'in' has 128 elements.");
  expect_message("addresses", "shared_into_neighbour",
                 ".* thread 63 read first.64., but 'first' has 64 elements.");
  expect_message("addresses", "constant_overrun", ".* weights.5., but 'weights' has 5 elements.");
  expect_message("addresses", "leak_in_a_loop",
                 "2 allocations made here for 'data', 800 bytes in all, are never freed.");
}

TEST(Wording, ARaceNamesBothThreadsAndBothLines) {
  expect_message("races", "missing_barrier",
                 "In reverse_block, thread 63 read staged.64., and thread 64 "
                 "wrote it at line 7. Nothing makes one wait for the other.");
  EXPECT_THAT(findings_of_case("races", "ticket_without_fence"),
              ElementsAre(Field(&Finding::hint, HasSubstr("__threadfence"))));
  EXPECT_THAT(findings_of_case("races", "plain_histogram"),
              ElementsAre(Field(&Finding::hint, HasSubstr("atomicAdd"))));
}

void expect_hint(const std::string& program, const std::string& name, const std::string& part) {
  EXPECT_THAT(findings_of_case(program, name), ElementsAre(Field(&Finding::hint, HasSubstr(part)))) << name;
}

TEST(Wording, ALockOrAFlagGetsItsOwnHint) {
  expect_hint("locks", "taken_bare", "just after taking the lock");
  expect_hint("locks", "released_bare", "just before releasing it");
  expect_hint("locks", "volatile_data_bare", "between writing the data and giving the signal");
  expect_hint("locks", "flags_left_set", "from an earlier launch");
}

TEST(Wording, AThreadsOwnMemoryIsNamedAsSuch) {
  expect_message("variables", "unset_sum", ".* thread 0 read 'sum', which had not been given a value. .*");
  expect_message("variables", "unset_in_the_last_block", ".* thread 502 of block 99 read 'value', .*");
  expect_message("variables", "callee_fills_too_few", ".* thread 7 read an element of 'items', .*");
  expect_message("variables", "first_local_array_overrun", ".* wrote first.8., but 'first' has 8 elements.");
  expect_message("variables", "deep_recursion",
                 ".* stack of 1024 bytes: this call of descend is 1[0-9] calls deep.");
  expect_message("variables", "extern_arrays_overlap", ".* 'values' and 'weights' are the same memory: .*");
}

TEST(Wording, ABadAddressIsPutDownToItsLikelyCause) {
  expect_hint("addresses", "product_overflows", "overflows");
  expect_hint("addresses", "object_from_the_host", "Construct it in a kernel");
  expect_hint("addresses", "pitch_as_elements", "counts bytes, not elements");
  expect_hint("addresses", "heap_is_full", "cudaLimitMallocHeapSize");
}

TEST(Wording, ACopyThatNothingWaitedForIsNamed) {
  expect_message("copies", "no_wait",
                 "In read_own_copy, thread 0 read tile.0., but nothing had "
                 "waited for the copy to it that thread 0 started at line [0-9]+.");
}

std::uint64_t total_in(const std::string& program, const std::string& name,
                       std::uint64_t protocol::LineCounts::*count) {
  std::uint64_t total = 0;
  for (const runs::Execution execution = run_cases(program, {name});
       const protocol::LineCounts& line : execution.report.counts)
    total += line.*count;
  return total;
}

TEST(Counts, ACopyIsALoadAndAStore) {
  using protocol::LineCounts;
  // Each of two warps fetches 5 times, and adds to its output 4 times.
  EXPECT_EQ(total_in("copies", "double_buffered", &LineCounts::global_load_sectors), 2 * (5 + 4) * 4);
  EXPECT_EQ(total_in("copies", "double_buffered", &LineCounts::shared_requests), 2 * (5 + 4));
  EXPECT_EQ(total_in("copies", "ragged_source", &LineCounts::global_load_sectors), 13);
  EXPECT_EQ(total_in("copies", "copy_after_readers", &LineCounts::shared_atomics), 0);
}

TEST(Counts, ATileConflictsWhereItsLinesShareBanks) {
  EXPECT_EQ(total_in("matrices", "lines_in_one_bank", &protocol::LineCounts::bank_conflicts), 4 * 7);
  EXPECT_EQ(total_in("matrices", "padded_lines", &protocol::LineCounts::bank_conflicts), 0);
}

TEST(Wording, ARaceBetweenStreamsNamesBothCalls) {
  expect_message(
      "streams", "upload_in_another_stream",
      "The kernel twice reads 'data', "
      "and the copy at line [0-9]+ writes it in another stream. Nothing makes one wait for the other.");
}

TEST(Wording, AnUnwrittenValueIsBlamedWhereItWasRead) {
  expect_message("unwritten", "sum_of_a_ragged_block",
                 "In sum_ragged, thread 31 read partial.63., which nothing had "
                 "written. The value goes into global memory at line [0-9]+.");
}

TEST(Findings, DoNotDependOnTheGarbageInFreshMemory) {
  for (const auto& [program, name] :
       {std::pair{"races", "plain_histogram"}, {"unwritten", "halo_not_loaded"}}) {
    EXPECT_EQ(findings_of_case(program, name, 1), findings_of_case(program, name, 2));
  }
}

TEST(Findings, ARepeatedLaunchAddsNone) {
  const runs::Execution twice = run_cases("races", {"missing_barrier", "missing_barrier"});
  EXPECT_EQ(twice.report.launches, 2);
  EXPECT_EQ(twice.report.facts.size(), 1);
}

}  // namespace
}  // namespace cugrade
