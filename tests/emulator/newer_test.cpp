// What a recording cannot show of the newer instructions: late copies, faults, refusals, and forms of 10.0.

#include <gmock/gmock.h>

#include <numeric>

#include "emulator/device.hpp"

namespace cugrade::emulator {
namespace {

using testing::ElementsAre;

/// Runs a few instructions in one thread, with `data` pointing to the numbers from 0 to 63.
class Newer : public testing::Test {
 protected:
  Outcome run(const std::string& code, const std::string& directives = "") {
    auto* numbers = reinterpret_cast<int*>(device_.memory().overwrite(data_, 256));
    std::iota(numbers, numbers + 64, 0);
    Module& module = device_.load(
        ".version 8.8 .target sm_100 .address_size 64 .entry k(.param .u64 given) " + directives + R"({
          .shared .align 16 .b8 tile[64]; .shared .b64 phase; .reg .b64 data; .reg .b32 r<8>; .reg .pred p;
          ld.param.u64 data, [given]; st.shared.v4.b32 [tile], {-1, -1, -1, -1};)" +
        code + "}");
    const void* arguments[] = {&data_};
    return device_.launch(*module.kernel("k"), {.arguments = arguments, .budget = 100'000});
  }

  std::vector<int> first(std::size_t count) {
    const auto* numbers = reinterpret_cast<const int*>(device_.memory().read(data_, 256));
    return {numbers, numbers + count};
  }

  Device device_;
  Address data_ = device_.memory().allocate(MemoryKind::device, 256)->address;
};

const std::string show_tile =
    "ld.shared.v4.b32 {r0,r1,r2,r3}, [tile]; st.global.v4.b32 [data], {r0,r1,r2,r3};";

TEST_F(Newer, ACopyLandsOnlyOnceItsGroupIsWaitedFor) {
  const std::string copies =
      "cp.async.ca.shared.global [tile], [data+40], 4; cp.async.commit_group;"
      "cp.async.ca.shared.global [tile+4], [data+44], 4; cp.async.commit_group;"
      "cp.async.ca.shared.global [tile+8], [data+48], 4; bar.sync 0;";
  run(copies + show_tile);
  EXPECT_THAT(first(3), ElementsAre(-1, -1, -1));
  run(copies + "cp.async.wait_group 1;" + show_tile);
  EXPECT_THAT(first(3), ElementsAre(10, -1, -1));
  run(copies + "cp.async.wait_group 0;" + show_tile);
  EXPECT_THAT(first(3), ElementsAre(10, 11, -1));
  run(copies + "cp.async.wait_all;" + show_tile);
  EXPECT_THAT(first(3), ElementsAre(10, 11, 12));
}

TEST_F(Newer, ABulkCopyLandsOnlyOnceItsBarrierIsWaitedAt) {
  const std::string copy =
      "mbarrier.init.shared.b64 [phase], 1; mbarrier.arrive.expect_tx.shared.b64 _, [phase], 32;"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [data+64], 32, [phase];";
  run(copy + show_tile);
  EXPECT_THAT(first(2), ElementsAre(-1, -1));
  run(copy + "again: mbarrier.try_wait.parity.shared.b64 p, [phase], 0; @!p bra again;" + show_tile);
  EXPECT_THAT(first(2), ElementsAre(16, 17));
}

TEST_F(Newer, EndlessWaitsAndCopiesMeetTheBudget) {
  for (const char* code : {"mbarrier.init.shared.b64 [phase], 2; again: mbarrier.test_wait.parity.shared.b64 "
                           "p, [phase], 0; @!p bra again;",
                           "again: cp.async.cg.shared.global [tile], [data], 16; bra again;"}) {
    EXPECT_EQ(run(code).ending, Ending::budget_spent) << code;
  }
}

TEST_F(Newer, AnAccessOf32BytesMovesThemAll) {
  run("ld.global.v8.b32 {r0,r1,r2,r3,r4,r5,r6,r7}, [data+32]; st.global.v8.b32 [data], "
      "{r7,r6,r5,r4,r3,r2,r1,r0};");
  EXPECT_THAT(first(9), ElementsAre(15, 14, 13, 12, 11, 10, 9, 8, 8));
}

TEST_F(Newer, AWideAccessMustBeAlignedAsAWhole) {
  for (const char* code :
       {"ld.global.v8.b32 {r0,r1,r2,r3,r4,r5,r6,r7}, [data+16];", "red.global.add.v2.f32 [data+4], {r0,r1};",
        "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r0}, [tile+8];",
        "cp.async.cg.shared.global [tile+8], [data], 16;",
        "cp.async.cg.shared.global [tile], [data+8], 16, 4;"}) {
    EXPECT_EQ(run(code).ending, Ending::misaligned_address) << code;
  }
}

TEST_F(Newer, NoCopyOrBarrierReachesPastSharedMemory) {
  for (const char* code :
       {"cp.async.ca.shared.global [tile+65536], [data], 4;", "mbarrier.init.shared.b64 [tile+65536], 1;",
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [data], -16, [phase];",
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [data], 16, "
        "[phase+65536];"}) {
    EXPECT_EQ(run(code).ending, Ending::illegal_address) << code;
  }
}

TEST_F(Newer, WarpgroupsTensorCopiesAndClustersAreRefusedByName) {
  for (const std::string code :
       {"wgmma.fence.sync.aligned", "barrier.cluster.arrive", "mapa.u64 data, data, 1",
        ("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [data, {r0}], "
         "[phase]"),
        "cp.async.bulk.global.shared::cta.bulk_group [data], [tile], 16"}) {
    const Outcome outcome = run(code + ";");
    EXPECT_EQ(outcome.ending, Ending::unsupported);
    EXPECT_EQ(outcome.detail, code.substr(0, code.find(' ')));
  }
  EXPECT_EQ(run("", ".explicitcluster .reqnctapercluster 2, 1, 1").detail,
            "a kernel with thread block clusters");
}

}  // namespace
}  // namespace cugrade::emulator
