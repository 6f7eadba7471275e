#include "toolchain/diagnostics.hpp"
#include "toolchain/fixture.hpp"

namespace cugrade::toolchain {
namespace {

using CompileErrors = CompilerTest;
using testing::ElementsAre;

auto says(const std::string& place, const std::string& advice) {
  return AllOf(testing::StartsWith(place + ": "), testing::HasSubstr(advice));
}

const std::string checking_macro =
    "#define CUDA_CALL(call) { cudaError_t error = (call); }\n"
    "__global__ void scale(float* values) {}\n";

TEST_F(CompileErrors, EachCauseIsReportedOnceWithItsHint) {
  const Build result = build(checking_macro + R"(

int main() {
  float* values;
  CHECK_CUDA(cudaFree(values));
  CHECK_CUDA(cudaFree(values));
  CUDA_CALL((scale<<<1, 1>>>(values)));
  std::cout << 1 << std::endl;
  scale(values);
  cudaMalloc(values, 4);
})");
  EXPECT_THAT(
      told(result),
      ElementsAre(says("lab.cu:7", "CHECK_CUDA is not part of CUDA"),
                  says("lab.cu:9", "check cudaGetLastError()"), says("lab.cu:10", "#include <iostream>"),
                  says("lab.cu:11", "name<<<blocks, threads>>>"), says("lab.cu:12", "cudaMalloc(&pointer")));
  EXPECT_EQ(result.findings.at(0).kind, FindingKind::compile_error);
  EXPECT_FALSE(result.succeeded());
}

TEST_F(CompileErrors, OneInsideATemplateIsAtTheLineThatUsesIt) {
  EXPECT_THAT(
      told(build(
          "#include <algorithm>\nstruct Point {} points[2];\nvoid f() { std::sort(points, points + 2); }")),
      ElementsAre(says("lab.cu:3", "no operator \"<\"")));
}

TEST_F(CompileErrors, ALaunchInsideAMacro) {
  EXPECT_THAT(told(build(checking_macro + "int main() {\n  CUDA_CALL(scale<<<1, 1>>>(\n    nullptr));\n}")),
              ElementsAre(testing::HasSubstr("check cudaGetLastError()")));
}

TEST_F(CompileErrors, AMissingSemicolonIsBlamedOnItsOwnLine) {
  EXPECT_THAT(told(build("int main() {\n  int n = 3  // size\n\n  int m = n;\n  return m;\n}")),
              ElementsAre(says("lab.cu:2", "End this statement with a semicolon")));
}

TEST_F(CompileErrors, OnlyALineThatStartsAsANotebookCommandIsCalledOne) {
  EXPECT_THAT(told(build("%%writefile lab.cu\nint main() {}")),
              testing::Contains(says("lab.cu:1", "notebook command")));
  EXPECT_THAT(told(build("int main() {}\n!nvcc lab.cu")),
              testing::Contains(says("lab.cu:2", "notebook command")));
  EXPECT_THAT(told(build(R"(int main() { printf("100%%", 1 +); })")),
              testing::Not(testing::Contains(testing::HasSubstr("notebook"))));
}

TEST_F(CompileErrors, PtxInAHostFunction) {
#ifndef __x86_64__
  GTEST_SKIP() << "Other assemblers have other messages.";
#endif
  EXPECT_THAT(
      told(build(R"(int lane() { int r; asm volatile("mov.u32 %0, %%laneid;" : "=r"(r)); return r; })")),
      ElementsAre(says("lab.cu:1", "PTX belongs in a __device__")));
}

TEST_F(CompileErrors, MissingHeaders) {
  EXPECT_THAT(told(build("\n#include <Windows.h>")), ElementsAre(says("lab.cu:2", "belongs to Windows")));
  EXPECT_THAT(told(build("#include \"helper_cuda.h\"")), ElementsAre(says("lab.cu:1", "NVIDIA's samples")));
  EXPECT_THAT(told(build("#include < stdio.h >")), ElementsAre(says("lab.cu:1", "Remove the space")));
}

TEST_F(CompileErrors, AHostFunctionCalledInAKernelOfAHeader) {
  CompileRequest request = request_for("#include \"my kernels/fill (2).cuh\"");
  request.files["my kernels/fill (2).cuh"] =
      "int one() { return 1; }\n__global__ void fill(int* out) { *out = one(); }";
  EXPECT_THAT(told(build(request)), ElementsAre(says("my kernels/fill (2).cuh:2", "__host__ __device__")));
}

TEST_F(CompileErrors, WhatCuda13RemovedNamesItsReplacement) {
  if (toolkit().major < 13) GTEST_SKIP() << "CUDA 12 still has these";
  EXPECT_THAT(told(build("int f(cudaDeviceProp& card, void* data) {\n cudaThreadSynchronize();\n"
                         " cudaMemPrefetchAsync(data, 4, 0);\n return card.clockRate;\n}")),
              ElementsAre(says("lab.cu:2", "cudaDeviceSynchronize"), says("lab.cu:3", "cudaMemLocation{"),
                          says("lab.cu:4", "cudaDevAttrClockRate")));
}

TEST_F(CompileErrors, ThoseOfPtxasHaveALineEvenWithNoCard) {
  EXPECT_THAT(told(build("\n__global__ void tile(float* a) {\n __shared__ float t[20000];\n"
                         " t[threadIdx.x] = a[0]; __syncthreads(); a[1] = t[3];\n}")),
              ElementsAre(says("lab.cu:2", "'tile(float*)' uses too much shared data")));
  EXPECT_THAT(told(build("__device__ int twice(int);\n__global__ void k(int* a) {\n *a = twice(1);\n}")),
              ElementsAre(says("lab.cu:3", "declared but not defined")));
}

TEST_F(CompileErrors, ThoseOfTheLinker) {
  const Build result = build("void check(int);\nint main() {\n  check(1);\n  check(2);\n}");
  ASSERT_THAT(told(result), ElementsAre(says("lab.cu:3", "undefined reference to `check(int)'")));
  EXPECT_THAT(result.findings[0].related, ElementsAre(SourceLine{"lab.cu", 4}));
}

TEST(MachineFaults, AreToldFromTheStudentsText) {
  EXPECT_NE(machine_fault_in("lab.cu:1:10: fatal error: cublas_v2.h: No such file or directory\n"), "");
  EXPECT_NE(machine_fault_in("lab.cu:9:1: fatal error: error writing to x.s: No space left on device\n"), "");
  EXPECT_NE(machine_fault_in("g++: fatal error: Killed signal terminated program cc1plus\n"), "");
  EXPECT_EQ(machine_fault_in(
                "lab.cu:1:2: error: #error No space left on device\n    1 | puts(\"Input/output error\")\n"),
            "");
}

}  // namespace
}  // namespace cugrade::toolchain
