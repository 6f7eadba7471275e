#include "feedback/source_clues.hpp"

#include <gmock/gmock.h>

#include "feedback/fact_words.hpp"
#include "feedback/remarks.hpp"

namespace cugrade::feedback {
namespace {

using testing::HasSubstr;

Finding with_clues(Finding finding, int line, const std::string& source) {
  finding.where = {"a.cu", line};
  std::vector findings{finding};
  add_clues_from_source(findings, {{"a.cu", source}});
  return findings.front();
}

TEST(SourceClues, AMissedBarrierNamesAReturnAboveItInTheSameKernel) {
  const Finding missed{.message = "It waits.", .hint = keep_all_threads_for_the_barrier};
  const Finding early =
      with_clues(missed, 3, "__global__ void k() {\n  if (i >= n) return;\n  __syncthreads();\n}");
  EXPECT_EQ(early.message, "It waits. It probably left by the return at line 2.");
  EXPECT_EQ(early.hint, stay_for_the_barrier);
  const char* const in_a_branch =
      "int f() { return 1; }\n__global__ void k() {  // no return\n  if (i < n) __syncthreads();\n}";
  EXPECT_EQ(with_clues(missed, 3, in_a_branch).hint, missed.hint);
}

TEST(SourceClues, ANullPointerNamesAnAllocationIntoAParameter) {
  const auto hint_with = [](const std::string& parameter) {
    return with_clues({.hint = allocate_first}, 1,
                      "void make(" + parameter + ", int n) {\n  cudaMalloc((void**)&p, n);\n}")
        .hint;
  };
  EXPECT_THAT(hint_with("float *p"), HasSubstr("line 2 sets only that function's own copy of 'p'"));
  EXPECT_EQ(hint_with("float*& p"), allocate_first);
}

TEST(SourceClues, MissingResultsAreMovedToAWrongIndex) {
  const Finding missing{.message = "out[256] was never written; 768 of 1024 elements were never written"};
  const auto blamed_line = [&](const std::string& index, const std::string& blocks) {
    return with_clues(missing, 2, "int i = " + index + ";\nk<<<" + blocks + ", 256>>>();").where.line;
  };
  for (const char* slip : {"threadIdx.x", "blockIdx.x * gridDim.x + threadIdx.x", "blockIdx.x + threadIdx.x"})
    EXPECT_EQ(blamed_line(slip, "4"), 1) << slip;
  EXPECT_EQ(blamed_line("blockDim.x * blockIdx.x + threadIdx.x", "4"), 2);
  EXPECT_EQ(blamed_line("threadIdx.x", "1"), 2);
}

TEST(SourceClues, AnUnwrittenLocalArrayMayHaveBeenMeantAsAShared) {
  const Finding unset{.message = "it read an element of 'tile'", .hint = give_locals_a_value};
  EXPECT_THAT(with_clues(unset, 1, "float tile[8];\n__syncthreads();").hint, HasSubstr("__shared__"));
  EXPECT_EQ(with_clues(unset, 1, "float tile[8];").hint, unset.hint);
}

TEST(SourceClues, AnExpressionWithNoEffectIsGraveOnlyIfItIsAKnownSlip) {
  const Finding idle = feedback::compiler_warning({}, "expression has no effect");
  for (const char* slip : {"__syncthreads;", "dim3 block = (16, 16);", "k<<<grid, (16, 16)>>>();"})
    EXPECT_TRUE(is_a_grave_warning(with_clues(idle, 1, slip))) << slip;
  EXPECT_FALSE(is_a_grave_warning(with_clues(idle, 1, "n;")));
}

TEST(SourceClues, ALineThatIsNotInTheFileIsLeftAlone) {
  const Finding idle = feedback::compiler_warning({}, "expression has no effect");
  EXPECT_EQ(with_clues(idle, 2, "__syncthreads;").hint, "");
}

}  // namespace
}  // namespace cugrade::feedback
