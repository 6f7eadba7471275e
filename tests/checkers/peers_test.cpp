// The checkers beside NVIDIA's tools: against a recording of them, and live where there is a card.

#include <fmt/core.h>

#include <set>
#include <sstream>

#include "checkers/case_program.hpp"
#include "toolchain/cards.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade {
namespace {

/// Correct cases of which compute-sanitizer complains.
const std::set<std::string> false_alarms = {
    // It counts a load, or a copy, whether or not the value is used.
    "exchange_into_fresh_memory", "partly_written_copied_back", "structs_with_padding", "vector_tail_ignored",
    // It knows neither flags nor stores of one value.
    "same_value_then_read", "shared_flag",
    // It sees the early exit after the compiler has merged it with the usual path.
    "work_then_exit",
    // Memory that is released at the end, or left on an error.
    "exit_on_an_error", "freed_by_a_static", "freed_by_reset"};

void expect_all_that_the_sanitizer_finds(const Path& recording) {
  std::set<std::string> theirs, ours;
  std::istringstream lines(read_file(recording / "sanitizer.txt"));
  for (std::string name, tool; lines >> name >> tool;) theirs.insert(name);
  for (const char* program : {"addresses", "unwritten", "races", "barriers", "libraries", "streams"}) {
    for (const std::string& name : cases_of(program)) {
      if (!findings_of_case(program, name).empty()) ours.insert(name);
    }
  }
  ASSERT_GE(theirs.size(), 40);
  for (const std::string& name : theirs) EXPECT_NE(ours.contains(name), false_alarms.contains(name)) << name;
  for (const char* name : {"plain_histogram", "stencil_in_place", "halo_not_loaded", "warp_skips"}) {
    EXPECT_TRUE(ours.contains(name)) << name;
  }
  const auto only_ours =
      std::ranges::count_if(ours, [&](const std::string& name) { return !theirs.contains(name); });
  fmt::print("cugrade reports {} cases, and {} of them are not among compute-sanitizer's in {}\n",
             ours.size(), only_ours, recording.string());
}

std::map<std::string, double> counters_of(const std::string& name) {
  std::map<std::string, double> counters;
  const runs::Execution execution = run_cases("counts", {name});
  EXPECT_THAT(execution.report.facts, testing::IsEmpty()) << name;
  for (const protocol::LineCounts& line : execution.report.counts) {
    counters["l1tex__t_requests_pipe_lsu_mem_global_op_ld"] += line.global_load_requests;
    counters["l1tex__t_requests_pipe_lsu_mem_global_op_st"] += line.global_store_requests;
    counters["l1tex__t_sectors_pipe_lsu_mem_global_op_ld"] += line.global_load_sectors;
    counters["l1tex__t_sectors_pipe_lsu_mem_global_op_st"] += line.global_store_sectors;
    counters["l1tex__data_bank_conflicts_pipe_lsu_mem_shared"] += line.bank_conflicts;
    counters["smsp__inst_executed_op_shared"] += line.shared_requests;
  }
  return counters;
}

void expect_the_counts_of_nsight(const Path& recording) {
  std::map<std::string, std::map<std::string, double>> theirs;
  std::istringstream lines(read_file(recording / "counters.txt"));
  for (std::string name, counter, value; lines >> name >> counter >> value;)
    theirs[name][counter] = std::stod(value);
  ASSERT_EQ(theirs.size(), cases_of("counts").size());
  for (const auto& [name, counters] : theirs) {
    for (const auto& [counter, ours] : counters_of(name)) {
      double measured = 0;
      for (const auto& [part, value] : counters) measured += part.starts_with(counter) ? value : 0;
      fmt::print("{} {}: {} here, {} on the card\n", name, counter, ours, measured);
      // ptxas merges the product's loads along a row of its tile, four into one.
      if (name == "tiled_product" && counter == "smsp__inst_executed_op_shared") {
        EXPECT_GE(ours, measured);
      } else {
        EXPECT_NEAR(ours, measured, 0.05 * measured) << name << " " << counter;
      }
    }
  }
}

TEST(RecordedPeers, WeFindAllThatComputeSanitizerFinds) {
  expect_all_that_the_sanitizer_finds(checkers_folder() / "recorded");
}

TEST(RecordedPeers, CountsAgreeWithNsightCompute) {
  expect_the_counts_of_nsight(checkers_folder() / "recorded");
}

TEST(LivePeers, AgreeAsInTheRecording) {
  if (!toolchain::least_busy_card()) GTEST_SKIP() << "there is no GPU";
  const TemporaryFolder folder;
  const std::string path =
      fmt::format("{}:{}", toolchain::toolkit().nvcc.parent_path().string(), std::getenv("PATH"));
  const sandbox::Outcome outcome = sandbox::run_trusted(
      {.arguments = {checkers_folder() / "record", folder.path()}, .environment = {{"PATH", path}}});
  ASSERT_TRUE(exists(folder.path() / "sanitizer.txt")) << outcome.errors;
  expect_all_that_the_sanitizer_finds(folder.path());
  if (!outcome.succeeded()) GTEST_SKIP() << "Nsight Compute is missing, or may not read this card's counters";
  expect_the_counts_of_nsight(folder.path());
}

}  // namespace
}  // namespace cugrade
