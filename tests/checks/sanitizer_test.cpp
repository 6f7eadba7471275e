// The logs are excerpts of what compute-sanitizer 13.0 wrote for the checkers' cases.

#include "checks/sanitizer.hpp"

#include <gmock/gmock.h>

namespace cugrade::checks {
namespace {

constexpr const char* overrun_log = R"(========= COMPUTE-SANITIZER
========= Invalid __global__ write of size 4 bytes
=========     at fill_unguarded(float *)+0x90 in addresses.cu:8
=========     by thread (232,0,0) in block (3,0,0)
=========     Access to 0x7f58f8800fa0 is out of bounds
=========     Saved host backtrace up to driver entry point at kernel launch time
=========         Host Frame: run_global_overrun() in addresses.cu:10 [0x8f1a] in addresses
========= 
========= Invalid __global__ write of size 4 bytes
=========     at fill_unguarded(float *)+0x90 in addresses.cu:8
=========     by thread (233,0,0) in block (3,0,0)
========= 
========= Program hit cudaErrorLaunchFailure (error 719) due to "unspecified launch failure" on CUDA API call to cudaFree.
========= 
)";

constexpr const char* leak_log = R"(========= Leaked 4,000 bytes at 0x7f58f8800000
=========     Saved host backtrace up to driver entry point at allocation time
=========         Host Frame: cudaError cudaMalloc<float>(float**, unsigned long) in cuda_runtime.h:879 [0xdaf0] in addresses
=========         Host Frame: run_global_overrun() in addresses.cu:10 [0x8f01] in addresses
========= 
========= LEAK SUMMARY: 4000 bytes leaked in 1 allocations
========= ERROR SUMMARY: 28 errors
)";

constexpr const char* race_log = R"(========= COMPUTE-SANITIZER
========= Error: Race reported between Write access at reverse_block(int *, bool)+0xf0 in races.cu:7
=========     and Read access at reverse_block(int *, bool)+0x110 in races.cu:9 [512 hazards]
========= 
========= RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)
)";

TEST(SanitizerLog, AFaultAppearsOnceAndWithoutWhatFollowsFromIt) {
  const SanitizerReport report =
      feedback::read_sanitizer_log(std::string(overrun_log) + leak_log, {"src/addresses.cu"});
  EXPECT_EQ(report.obstacle, "");
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].kind, FindingKind::out_of_bounds);
  EXPECT_EQ(report.findings[0].where, (SourceLine{"src/addresses.cu", 8}));
  EXPECT_EQ(
      report.findings[0].message,
      "compute-sanitizer: Invalid __global__ write of size 4 bytes, by thread (232,0,0) in block (3,0,0)");
}

TEST(SanitizerLog, OnlyTheStudentsLeaksCount) {
  EXPECT_EQ(feedback::read_sanitizer_log(leak_log, {"addresses.cu"}).findings.at(0).where.line, 10);
  EXPECT_THAT(feedback::read_sanitizer_log(leak_log, {"other.cu"}).findings, testing::IsEmpty());
}

TEST(SanitizerLog, ARaceHasBothLines) {
  const SanitizerReport report = feedback::read_sanitizer_log(race_log, {"races.cu"});
  EXPECT_EQ(report.obstacle, "");
  EXPECT_EQ(report.findings.at(0).where.line, 7);
  EXPECT_THAT(report.findings.at(0).related, testing::ElementsAre(SourceLine{"races.cu", 9}));
}

TEST(SanitizerLog, ARunThatDidNotEndDecidesNothing) {
  EXPECT_NE(feedback::read_sanitizer_log("", {}).obstacle, "");
  EXPECT_NE(feedback::read_sanitizer_log("========= COMPUTE-SANITIZER\n", {}).obstacle, "");
  EXPECT_THAT(feedback::read_sanitizer_log("========= Error: process didn't terminate successfully\n"
                                           "========= ERROR SUMMARY: 0 errors\n",
                                           {})
                  .obstacle,
              testing::HasSubstr("didn't terminate"));
}

}  // namespace
}  // namespace cugrade::checks
