// Whatever a kernel does, several threads leave exactly what one does.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "checkers/checkers.hpp"
#include "protocol/experiment.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"

namespace cugrade::emulator {
namespace {

constexpr std::size_t sharing_buffer_bytes = 8192 * sizeof(std::uint32_t);
constexpr std::uint64_t sharing_blocks = 96;

enum class Watch { nothing, counts, everything, forgiving };

/// With one thread, the checkers still work through deputies. With this, nothing is tried or undone.
constexpr std::size_t in_order = 0;

Sharing eagerly_among(std::size_t threads) {
  if (threads == in_order) return {};
  return {[threads] { return threads; }, true};
}

/// Runs one of sharing.cu's kernels, and describes all that can be seen afterwards.
class SharedRun {
 public:
  SharedRun(const char* kernel, Watch watch, std::size_t threads)
      : device_({.seed = 5,
                 .schedule = watch == Watch::forgiving ? Schedule::warps_in_step : Schedule::in_turn,
                 .starts_zeroed = watch == Watch::forgiving,
                 .sharing = eagerly_among(threads)}),
        checkers_(Checkers::make(device_.memory(), watch == Watch::everything, true)),
        is_checked_(watch == Watch::everything) {
    static const std::string ptx = read_file(CUGRADE_SHARING_PTX);
    if (is_checked_ || watch == Watch::counts) device_.attach(*checkers_);
    kernel_ = device_.load(ptx).kernel(kernel);
    for (Address& buffer : buffers_)
      buffer = device_.memory().allocate(MemoryKind::device, sharing_buffer_bytes)->address;
    auto* words =
        reinterpret_cast<std::uint32_t*>(device_.memory().overwrite(buffers_[0], sharing_buffer_bytes));
    std::generate_n(words, sharing_buffer_bytes / sizeof *words, std::mt19937(7));
    std::memset(device_.memory().overwrite(buffers_[1], sharing_buffer_bytes), 0, sharing_buffer_bytes);
  }

  Device& device() { return device_; }

  Outcome launch(Launch launch = {.budget = 300'000}) {
    const void* arguments[] = {&buffers_[0], &buffers_[1], &buffers_[2]};
    launch.grid = {sharing_blocks};
    launch.block = {64};
    launch.arguments = arguments;
    checkers_->stream_races().work_started(device_.memory(), {.number = ++launches_}, {}, 0,
                                           StreamRaceChecker::Exposure::none, false);
    return device_.launch(*kernel_, launch);
  }

  std::string launch_and_describe() {
    const Outcome outcome = launch();
    protocol::RuntimeReport report{.counts = checkers_->take_counts()};
    for (const TaggedFact& tagged : checkers_->take_facts()) report.facts.push_back(tagged.fact);
    std::string text = fmt::format(
        "ending {} in block {}, thread {}, at line {} after {}; {} facts; record {}\n",
        static_cast<int>(outcome.ending), outcome.block.x, outcome.thread.x, outcome.where.line,
        outcome.warp_instructions, report.facts.size(), Digest().add(protocol::encode(report)).hex());
    for (const Address buffer : buffers_) text += described(*device_.memory().find(buffer));
    return text + outcome.printed;
  }

 private:
  std::string described(const Allocation& buffer) {
    const auto* bytes = reinterpret_cast<const char*>(device_.memory().read(buffer.address, buffer.size));
    std::string text = Digest().add({bytes, buffer.size}).hex();
    if (!is_checked_) return text + "\n";
    for (const auto& [offset, size] : checkers_->written_bytes(buffer).gaps_in(0, buffer.size))
      text += fmt::format(" gap {}+{}", offset, size);
    if (const BufferUse* use = checkers_->stream_races().uses().of(buffer)) {
      text += fmt::format(" use {} {} {} {} {} {}", use->element_size, use->last_writer, use->last_reach,
                          use->farthest_reach, use->users.back().reads, use->users.back().writes);
    }
    return text + "\n";
  }

  Device device_;
  std::unique_ptr<Checkers> checkers_;
  bool is_checked_;
  const Kernel* kernel_ = nullptr;
  std::array<Address, 3> buffers_{};
  std::uint64_t launches_ = 0;
};

/// Returns how many of the first launch's blocks were shared.
std::uint64_t expect_same_as_in_order(const char* kernel, Watch watch) {
  SharedRun plain(kernel, watch, in_order), alone(kernel, watch, 1), together(kernel, watch, 4);
  const auto compare_a_launch = [&](const char* which) {
    SCOPED_TRACE(fmt::format("{}, watch {}, {} launch", kernel, static_cast<int>(watch), which));
    const std::string expected = plain.launch_and_describe();
    EXPECT_EQ(alone.launch_and_describe(), expected);
    EXPECT_EQ(together.launch_and_describe(), expected);
  };
  compare_a_launch("first");
  const std::uint64_t shared = together.device().shared_blocks();
  compare_a_launch("second");
  EXPECT_EQ(plain.device().shared_blocks(), 0);
  return shared;
}

TEST(SharedBlocks, ThatAreIndependentAllRunOnSeveralThreads) {
  for (const char* kernel :
       {"tiles", "in_place", "interleaved_bytes", "own_scratch", "float_sums", "mixed_atomics",
        "combined_atomics", "prints", "lines_of_later_blocks", "calls_and_locals"}) {
    for (const Watch watch : {Watch::nothing, Watch::counts, Watch::everything, Watch::forgiving})
      EXPECT_EQ(expect_same_as_in_order(kernel, watch), sharing_blocks) << kernel;
  }
}

TEST(SharedBlocks, WithAFaultOfTheirOwnRunInOrderOnlyForTheCheckers) {
  for (const char* kernel : {"unset_locals", "unset_register", "late_shared_race", "late_unwritten_read"}) {
    EXPECT_EQ(expect_same_as_in_order(kernel, Watch::nothing), sharing_blocks) << kernel;
    EXPECT_EQ(expect_same_as_in_order(kernel, Watch::everything), 0) << kernel;
  }
}

TEST(SharedBlocks, ThatDependOnTheOrderGetIt) {
  for (const char* kernel :
       {"racy_chain", "reads_ahead", "lost_updates", "two_distant_writers", "read_among_atomics",
        "atomics_of_one_block_only", "tickets", "waits_for_the_next_block", "loops_on_the_last_block",
        "clocks", "heap", "overruns", "two_faults", "one_endless_block", "just_over_the_budget"}) {
    for (const Watch watch : {Watch::nothing, Watch::forgiving}) expect_same_as_in_order(kernel, watch);
    for (const Watch watch : {Watch::counts, Watch::everything})
      EXPECT_EQ(expect_same_as_in_order(kernel, watch), 0) << kernel;
  }
}

TEST(SharedBlocks, NeverLoopOnWhatTheyReadTooEarly) {
  EXPECT_EQ(SharedRun("loops_on_the_last_block", Watch::nothing, 4).launch({}).ending, Ending::finished);
}

// As an unrolled kernel for tensor cores has: 20 MB of registers in a block.
TEST(SharedBlocks, MayHaveThousandsOfRegisters) {
  constexpr int registers = 5000;
  std::string sets, uses;
  for (int i = 1; i < registers; ++i) {
    sets += fmt::format("add.u32 %r{}, %r0, {};\n", i, i);
    uses += fmt::format("xor.b32 %r0, %r0, %r{};\n", i);
  }
  const std::string ptx = fmt::format(
      ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry wide() {{\n.reg .b32 %r<{}>;\n"
      "mov.u32 %r0, %tid.x;\n{}bar.sync 0;\n{}ret;\n}}\n",
      registers, sets, uses);
  Device device({.sharing = eagerly_among(2)});
  const Outcome outcome = device.launch(*device.load(ptx).kernel("wide"), {.grid = {4}, .block = {1024}});
  EXPECT_EQ(outcome.ending, Ending::finished);
  EXPECT_EQ(device.shared_blocks(), 4);
}

TEST(SharedBlocks, EachHaveTheirOwnBudget) {
  for (const std::size_t threads : {1, 4}) {
    const Launch launch{.budget_per_block = 50'000};
    EXPECT_EQ(SharedRun("just_over_the_budget", Watch::nothing, threads).launch(launch).ending,
              Ending::finished);
    const Outcome outcome = SharedRun("one_endless_block", Watch::nothing, threads).launch(launch);
    EXPECT_EQ(outcome.ending, Ending::budget_spent);
    EXPECT_EQ(outcome.block.x, 40);
  }
}

TEST(SharedBlocks, RunInOrderForAnObserverThatCannotDelegate) {
  struct BlockLog : Observer {
    void block_started(std::uint64_t block) override { blocks.push_back(block); }
    std::vector<std::uint64_t> blocks;
  } log;
  SharedRun run("tiles", Watch::everything, 4);
  run.device().attach(log);
  run.launch();
  EXPECT_EQ(log.blocks.size(), sharing_blocks);
  EXPECT_TRUE(std::ranges::is_sorted(log.blocks));
}

}  // namespace
}  // namespace cugrade::emulator
