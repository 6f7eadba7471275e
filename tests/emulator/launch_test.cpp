#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "emulator/module.hpp"
#include "emulator/observer.hpp"
#include "support/files.hpp"

namespace cugrade::emulator {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

std::uint32_t line_marked(const std::string& comment) {
  const std::string source = read_file(Path(CUGRADE_SOURCE_DIR) / "tests/emulator/kernels/trouble.cu");
  return 1 + std::count(source.begin(), source.begin() + source.find("// " + comment + "\n"), '\n');
}

/// Runs trouble.cu's kernels on 1000 zeros, optimised and with -G.
class Trouble : public testing::TestWithParam<const char*> {
 protected:
  Trouble() { std::memset(device_.memory().overwrite(data_, 4000), 0, 4000); }

  Outcome run(const char* kernel, long long n = 0, Launch launch = {}) {
    const void* arguments[] = {&data_, &n};
    launch.arguments = arguments;
    launch.budget = std::min<std::uint64_t>(launch.budget, 10'000'000);
    return device_.launch(*module_.kernel(kernel), launch);
  }

  int int_at(Address address) { return *reinterpret_cast<const int*>(device_.memory().read(address, 4)); }
  int word(std::size_t index) { return int_at(data_ + 4 * index); }

  Device device_;
  Module& module_ = device_.load(read_file(Path(CUGRADE_PTX_FOLDER) / GetParam()));
  Address data_ = device_.memory().allocate(MemoryKind::device, 4000)->address;
};

INSTANTIATE_TEST_SUITE_P(Builds, Trouble, testing::Values("trouble.ptx", "trouble_debug.ptx"));

TEST_P(Trouble, AWildAccessNamesItsThreadAddressAndLine) {
  const Outcome outcome = run("write_at", 1 << 30, {{3}, {64}});
  EXPECT_EQ(outcome.ending, Ending::illegal_address);
  EXPECT_EQ(outcome.block, (Dim3{1, 0, 0}));
  EXPECT_EQ(outcome.thread, (Dim3{40, 0, 0}));
  EXPECT_EQ(outcome.address, data_ + (4ULL << 30));
  EXPECT_EQ(outcome.detail, "a write of 4 bytes");
  EXPECT_THAT(outcome.where.file, EndsWith("trouble.cu"));
  EXPECT_EQ(outcome.where.line, line_marked("write_at"));
  EXPECT_EQ(run("write_at", 0, {{3}, {64}}).ending, Ending::finished);
  EXPECT_EQ(word(0), 7);
}

TEST_P(Trouble, ASmallOverrunPassesAsOnACard) {
  for (const int index : {-1, 1000, 2023}) {
    EXPECT_EQ(run("write_and_read_back", index).ending, Ending::finished);
    EXPECT_EQ(word(0), 7);
  }
  EXPECT_EQ(run("shared_at", 64, {{1}, {64}}).ending, Ending::finished);
  EXPECT_EQ(run("local_at", 16).ending, Ending::finished);
}

TEST_P(Trouble, NoPointerReachesTheHostsOwnMemory) {
  int host[128] = {};
  const Address freed = data_;
  device_.memory().free(freed);
  for (const Address pointer : {Address{0}, freed, reinterpret_cast<Address>(host)}) {
    data_ = pointer;
    EXPECT_EQ(run("write_and_read_back", 1).ending, Ending::illegal_address);
  }
  device_.memory().register_host(host, 8);
  EXPECT_EQ(run("write_and_read_back", 2).ending, Ending::finished);
  EXPECT_EQ(host[0], 7);
  EXPECT_EQ(host[2], 0);
}

TEST_P(Trouble, FaultsHaveTheirKindAndSpace) {
  EXPECT_EQ(run("misaligned", 2).ending, Ending::misaligned_address);
  EXPECT_EQ(run("shared_at", 100'000, {{1}, {64}}).space, Space::shared);
  EXPECT_EQ(run("local_at", 100'000).space, Space::local);
  EXPECT_EQ(run("trapping").ending, Ending::trap);
  EXPECT_EQ(run("endless_recursion").ending, Ending::stack_overflow);
  EXPECT_EQ(run("bad_function_pointer", 64).ending, Ending::illegal_instruction);
  EXPECT_EQ(run("bad_free").ending, Ending::bad_free);
}

TEST_P(Trouble, LinesFollowInliningAndCallsBackToTheStudentsFile) {
  EXPECT_EQ(run("inlined_atomic", 1 << 30).where.line, line_marked("inlined_atomic"));
  EXPECT_EQ(run("calling", 1 << 30).where.line, line_marked("read_in_callee"));
}

TEST_P(Trouble, EachBlockFindsGarbageInSharedMemory) {
  run("unwritten_shared", 3, {{2}, {1}, 16});
  EXPECT_NE(word(0), 0);
  EXPECT_NE(word(1), 0);
}

TEST_P(Trouble, AFailedAssertionReadsAsOnACard) {
  const Outcome outcome = run("asserting", 34, {{1}, {64}});
  EXPECT_EQ(outcome.ending, Ending::assertion_failed);
  EXPECT_THAT(outcome.detail,
              EndsWith(fmt::format(
                  "trouble.cu:{}: void asserting(int *, long long): block: [0,0,0], thread: [34,0,0] "
                  "Assertion `threadIdx.x != n` failed.\n",
                  line_marked("asserting"))));
}

TEST_P(Trouble, AnEndlessKernelEndsOnItsBudget) {
  const Outcome outcome = run("endless", 0, {.grid = {100'000}, .block = {256}, .budget = 500'000});
  EXPECT_EQ(outcome.ending, Ending::budget_spent);
  EXPECT_NEAR(outcome.warp_instructions, 500'000, 50);
  EXPECT_EQ(outcome.blocks_afforded, 0);
}

TEST_P(Trouble, ALaunchThatIsFarTooLongSaysHowFarItCameOrGivesUp) {
  const auto with_busy_blocks = [&](int count, bool may_give_up) {
    std::memcpy(device_.memory().overwrite(data_, sizeof count), &count, sizeof count);
    return run("busy_blocks", 30'000, {.grid = {900}, .block = {32}, .may_give_up = may_give_up});
  };
  const Outcome whole = with_busy_blocks(900, false);
  EXPECT_GT(whole.blocks_afforded, 10);
  EXPECT_GE(whole.warp_instructions, 10'000'000);
  const Outcome short_try = with_busy_blocks(900, true);
  EXPECT_EQ(short_try.ending, Ending::budget_spent);
  EXPECT_LT(short_try.warp_instructions, 2'000'000);
  EXPECT_EQ(with_busy_blocks(15, true).ending, Ending::finished);
}

TEST_P(Trouble, ALoopThatComesBackToTheSameValuesIsProvenEndless) {
  const Outcome summing = run("summing_with_a_stride", 0, {.block = {64}, .budget = 100'000});
  EXPECT_TRUE(summing.is_endless);
  EXPECT_EQ(summing.thread.x, 37);
  EXPECT_TRUE(run("following_links", 5, {.budget = 100'000}).is_endless);
  EXPECT_TRUE(run("counting_in_a_circle", 256, {.budget = 100'000}).is_endless);
}

TEST_P(Trouble, TheProofIsTheSameOnAnyNumberOfThreads) {
  const auto on = [](std::size_t threads) {
    Device device({.sharing = {[threads] { return threads; }, true}});
    const Address data = device.memory().allocate(MemoryKind::device, 4000)->address;
    const long long block = 40;
    const void* arguments[] = {&data, &block};
    const Kernel& kernel =
        *device.load(read_file(Path(CUGRADE_PTX_FOLDER) / GetParam())).kernel("stuck_in_one_block");
    const Outcome outcome =
        device.launch(kernel, {.grid = {64}, .block = {8}, .arguments = arguments, .budget = 200'000});
    EXPECT_TRUE(outcome.is_endless);
    EXPECT_EQ(outcome.block.x, block);
    return outcome.warp_instructions;
  };
  EXPECT_EQ(on(1), on(4));
}

TEST_P(Trouble, ALoopThatIsOnlyLongOrWaitsIsNotProvenEndless) {
  for (const char* kernel : {"counting_in_memory", "counting_with_a_carry", "endless"}) {
    for (std::uint64_t budget = 1000; budget < 1040; budget += 3) {
      const Outcome outcome = run(kernel, 1 << 30, {.budget = budget});
      EXPECT_EQ(outcome.ending, Ending::budget_spent) << kernel;
      EXPECT_FALSE(outcome.is_endless) << kernel;
    }
  }
}

TEST_P(Trouble, LookingForAProofLeavesNoTrace) {
  const Outcome outcome = run("counting_with_a_stride", 1, {.budget = 200});
  EXPECT_EQ(outcome.ending, Ending::budget_spent);
  EXPECT_FALSE(outcome.is_endless);
  EXPECT_NEAR(outcome.warp_instructions, 200, 50);
  EXPECT_LT(word(0), 50);
  EXPECT_TRUE(run("counting_with_a_stride", 0, {.budget = 200}).is_endless);
}

TEST_P(Trouble, PrintingKeepsItsEndAndCountsAgainstTheBudget) {
  device_.limits().printf_bytes = 8;
  EXPECT_EQ(run("endless_printing", 1000).printed, "998\n999\n");
  EXPECT_EQ(run("endless_printing", -1, {.budget = 100'000}).ending, Ending::budget_spent);
}

TEST_P(Trouble, AFormatCannotWriteToMemory) { EXPECT_EQ(run("odd_formats").printed, "4 44   42 0.3 %n %"); }

TEST_P(Trouble, TheHeapHasALimit) {
  device_.limits().heap_bytes = 10'000;
  run("exhausting_the_heap", 3000);
  EXPECT_EQ(word(0), 3);
}

TEST_P(Trouble, AShuffleThatWaitsForLanesAtABarrierIsADeadlock) {
  const Outcome outcome = run("stuck_shuffle", 8, {{1}, {64}});
  EXPECT_EQ(outcome.ending, Ending::deadlock);
  EXPECT_EQ(outcome.where.line, line_marked("stuck_shuffle"));
}

TEST_P(Trouble, AnUnsupportedInstructionMattersOnlyWhenItIsExecuted) {
  EXPECT_EQ(run("query_if", 0).ending, Ending::finished);
  const Outcome outcome = run("query_if", 1);
  EXPECT_EQ(outcome.ending, Ending::unsupported);
  EXPECT_THAT(outcome.detail, HasSubstr("txq.num_samples"));
  EXPECT_EQ(outcome.where.line, line_marked("query_if"));
}

TEST_P(Trouble, LanesReconvergeAfterALoop) {
  run("reconverging", 20, {{1}, {32}});
  for (int lane = 0; lane < 32; ++lane) EXPECT_EQ(word(lane), -1);
}

TEST_P(Trouble, ACooperativeLaunchKeepsMoreBlocksOpenThanAnother) {
  data_ = device_.memory().allocate(MemoryKind::device, 1 << 20)->address;
  EXPECT_EQ(run("grid_sync", 0, {.grid = {81}, .block = {1024}, .cooperative = true}).ending,
            Ending::finished);
}

TEST_P(Trouble, ACooperativeLaunchCanSynchroniseItsGrid) {
  EXPECT_EQ(run("grid_sync", 0, {.grid = {5}, .block = {100}, .cooperative = true}).ending, Ending::finished);
  for (int i = 0; i < 500; ++i) ASSERT_EQ(word(500 + i), 499 - i);
}

TEST_P(Trouble, AKernelDescribesItself) {
  EXPECT_EQ(module_.kernel("absent"), nullptr);
  const Kernel& kernel = *module_.kernel("counting");
  EXPECT_THAT(kernel.parameters,
              ElementsAre(testing::FieldsAre(0, 1), testing::FieldsAre(8, 8), testing::FieldsAre(16, 12)));
  EXPECT_EQ(kernel.static_shared_bytes, 400);
  EXPECT_EQ(kernel.max_threads_per_block, 128);
  EXPECT_EQ(kernel.architecture, 75);
}

TEST_P(Trouble, VariablesLastUntilTheDeviceIsReset) {
  const char zeros[12] = {};
  const void* arguments[] = {zeros, zeros, zeros};
  for (int i = 0; i < 2; ++i) device_.launch(*module_.kernel("counting"), {.arguments = arguments});
  EXPECT_EQ(int_at(module_.variable("counter")->address), 9);
  EXPECT_EQ(*reinterpret_cast<int*>(module_.variable("managed")->address), 8);
  device_.reset();
  EXPECT_EQ(int_at(module_.variable("counter")->address), 5);
  EXPECT_TRUE(device_.memory().find(data_)->freed);
}

class EventLog : public Observer {
 public:
  std::vector<std::string> events;
  std::uint64_t instructions = 0;

  void block_ended(std::uint64_t block) override { events.push_back(fmt::format("end of block {}", block)); }
  void executing(const Actor&, std::span<const LineCount> lines) override {
    for (const LineCount& count : lines) instructions += count.instructions;
  }
  void accessed(const MemoryAccess& access) override {
    if (access.kind == AccessKind::atomic) add(access.actor, "atomic");
    if (access.kind == AccessKind::store && access.space == Space::shared) {
      add(access.actor, fmt::format("store of {} on line {}", access.stored(1),
                                    access.actor.line->line - line_marked("observed store")));
    }
  }
  void fenced(const Actor& actor, Scope) override { add(actor, "fence"); }
  void barrier_reached(const Actor& actor) override { add(actor, "barrier"); }
  void barrier_completed(std::uint64_t) override { events.emplace_back("released"); }
  void warp_met(const WarpMeeting& meeting) override {
    add(meeting.actor, fmt::format("shuffle, strays {:x}", meeting.read_absent_lane));
  }
  void exited(const Actor& actor) override { add(actor, "exit"); }

 private:
  void add(const Actor& actor, const std::string& what) {
    events.push_back(fmt::format("{} {:x} {}", actor.warp, actor.lanes, what));
  }
};

TEST_P(Trouble, AnObserverHearsOneEventForEachWarp) {
  EventLog log;
  device_.attach(log);
  const Outcome outcome = run("observed", 0, {{1}, {40}});
  device_.detach(log);
  EXPECT_THAT(log.events, ElementsAre("0 ffffffff store of 101 on line 0", "0 ffffffff barrier",
                                      "1 ff store of 133 on line 0", "1 ff barrier", "released", "0 7 fence",
                                      "0 7 atomic", "0 7 shuffle, strays 4", "0 ffffffff exit", "1 ff exit",
                                      "end of block 0"));
  EXPECT_EQ(log.instructions, outcome.warp_instructions);
}

TEST(LibraryFiles, AreThoseOfTheSystemAndTheToolkit) {
  for (const char* path :
       {"/usr/include/c++/12/bits/move.h", "/opt/cuda/bin/../targets/x86_64-linux/include/cuda_fp16.hpp",
        "/opt/cuda/include/cccl/cub/thread/thread_load.cuh",
        "/env/x86_64-conda-linux-gnu/include/c++/11/cmath"}) {
    EXPECT_TRUE(is_library_file(path)) << path;
  }
  for (const char* path : {"add.cu", "/usr/src/app/add.cu", "include/cub/helpers.cuh"}) {
    EXPECT_FALSE(is_library_file(path)) << path;
  }
}

}  // namespace
}  // namespace cugrade::emulator
