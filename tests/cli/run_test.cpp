#include <gmock/gmock.h>

#include <csignal>

#include "sandbox/process.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::cli {
namespace {

using testing::HasSubstr;

// One compile serves most of the tests: the first argument says what to do.
constexpr const char* program = R"(#include <cstdio>
#include <cstring>
#include "twice.cuh"
__global__ void spin(volatile int* flag) { while (*flag != 7) {} }
int main(int count, char** arguments) {
  int* number;
  cudaMallocManaged(&number, sizeof *number);
  *number = 0;
  if (!strcmp(arguments[1], "spin")) spin<<<1, 1>>>(number);
  if (!strcmp(arguments[1], "wide")) spin<<<1, 2048>>>(number);
  if (!strcmp(arguments[1], "missing")) cudaGetFuncBySymbol(nullptr, nullptr);
  if (!strcmp(arguments[1], "abort")) abort();
  scanf("%d", number);
  twice(number);
  for (int i = 1; i < count; ++i) printf("%s|", arguments[i]);
  fprintf(stderr, "to errors\n");
  fprintf(fopen("result.txt", "w"), "%d", *number);
  return *number;
}
)";

constexpr const char* twice = R"(#include "twice.cuh"
__global__ void multiply(int* number) { *number *= FACTOR; }
void twice(int* number) {
  multiply<<<1, 1>>>(number);
  cudaDeviceSynchronize();
}
)";

class RunCommand : public testing::Test {
 protected:
  RunCommand() {
    write_files(folder_.path(), {{"main.cu", program},
                                 {"twice.cu", twice},
                                 {"twice.cuh", "void twice(int* number);\n"},
                                 {"broken.cu", "int main() {\n  return missing;\n}\n"}});
  }

  sandbox::Outcome cugrade_run(std::vector<std::string> arguments, const std::string& input = "0") {
    static const TemporaryFolder cache;
    arguments.insert(arguments.begin(), {CUGRADE_PROGRAM, "run", "--backend", "cpu"});
    return sandbox::run_trusted({.arguments = arguments,
                                 .environment = {{"XDG_CACHE_HOME", cache.path()}},
                                 .folder = folder_.path(),
                                 .input = input});
  }

  sandbox::Outcome run_program(std::vector<std::string> arguments, const std::string& input = "0") {
    arguments.insert(arguments.begin(), {"--nvcc=-DFACTOR=2", "main.cu", "twice.cu", "--budget", "1", "--"});
    return cugrade_run(arguments, input);
  }

  TemporaryFolder folder_;
};

TEST_F(RunCommand, AFreeInAStreamIsNoWait) {
  write_files(folder_.path(), {{"early.cu", R"(__global__ void set(int* number) { *number = 7; }
    int main() {
      int *pinned, *scratch;
      cudaMallocHost(&pinned, sizeof *pinned);
      cudaMallocAsync(&scratch, sizeof *scratch, 0);
      *pinned = 3;
      set<<<1, 1>>>(pinned);
      cudaFreeAsync(scratch, 0);
      return *pinned;
    })"}});
  EXPECT_EQ(cugrade_run({"early.cu"}).exit_code, 3);
}

TEST_F(RunCommand, PassesEverythingThrough) {
  const sandbox::Outcome outcome = run_program({"--help", "a b", "", "[x,y]", "--"}, "21");
  EXPECT_EQ(outcome.output, "--help|a b||[x,y]|--|");
  EXPECT_EQ(outcome.errors, "to errors\n");
  EXPECT_EQ(outcome.exit_code, 42);
  EXPECT_EQ(read_file(folder_.path() / "result.txt"), "42");
}

TEST_F(RunCommand, ExplainsARefusedLaunchAndKeepsTheStatus) {
  const sandbox::Outcome outcome = run_program({"wide"});
  EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr("main.cu:10"), HasSubstr("2048 threads per block")));
  EXPECT_EQ(outcome.exit_code, 0);
}

TEST_F(RunCommand, GivesASignalAsAShellDoes) { EXPECT_EQ(run_program({"abort"}).exit_code, 128 + SIGABRT); }

TEST_F(RunCommand, StopsAnEndlessKernel) {
  const sandbox::Outcome outcome = run_program({"spin"});
  EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr("main.cu:4"), HasSubstr("--budget")));
  EXPECT_EQ(outcome.exit_code, 3);
}

TEST_F(RunCommand, NamesWhatIsUnsupported) {
  const sandbox::Outcome outcome = run_program({"missing"});
  EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr("main.cu:11"), HasSubstr("cudaGetFuncBySymbol")));
  EXPECT_EQ(outcome.exit_code, 3);
}

TEST_F(RunCommand, NamesABinaryLibrary) {
  if (!exists(toolchain::toolkit().library_folder / "libcurand.so"))
    GTEST_SKIP() << "the toolkit has no cuRAND";
  write_files(folder_.path(), {{"host.cu",
                                "extern \"C\" int curandDestroyDistribution(void*);\n"
                                "int main() { return curandDestroyDistribution(nullptr); }\n"}});
  const sandbox::Outcome outcome = cugrade_run({"host.cu"});
  EXPECT_THAT(outcome.errors,
              testing::AllOf(HasSubstr("host.cu:2: unsupported"), HasSubstr("curandDestroyDistribution")));
  EXPECT_EQ(outcome.exit_code, 3);
}

TEST_F(RunCommand, GivesAKernelWhatACardWould) {
  const Path programs = Path(CUGRADE_SOURCE_DIR) / "tests/cli/programs";
  copy(programs / "resources.cu", folder_.path());
  const sandbox::Outcome hopper = cugrade_run({"resources.cu"});
  EXPECT_EQ(hopper.output, read_file(programs / "resources.txt"));
  EXPECT_THAT(hopper.errors, HasSubstr("registers each; there are enough for 512 threads"));
  EXPECT_THAT(cugrade_run({"--nvcc=-arch=sm_86", "resources.cu"}).output,
              testing::AllOf(HasSubstr("8.6: 1536 threads, 16 blocks"), HasSubstr("blocks of 32: 16, 5, 0"),
                             HasSubstr("99 KB: cudaSuccess\n163 KB: cudaErrorInvalidValue")));
}

TEST_F(RunCommand, RunsOpenMpIfTheFlagsAskForIt) {
  write_files(folder_.path(), {{"threads.cu", R"(#include <omp.h>
    __global__ void mark(int* marks, int thread) { marks[thread] = 1; }
    int main() {
      int *marks, count = 0;
      cudaMallocManaged(&marks, 3 * sizeof *marks);
      cudaMemset(marks, 0, 3 * sizeof *marks);
      #pragma omp parallel num_threads(3)
      mark<<<1, 1>>>(marks, omp_get_thread_num());
      cudaDeviceSynchronize();
      #pragma omp parallel for reduction(+ : count)
      for (int i = 0; i < 3; ++i) count += marks[i];
      return count;
    })"}});
  EXPECT_EQ(cugrade_run({"--nvcc=-Xcompiler -fopenmp", "threads.cu"}).exit_code, 3);
}

TEST_F(RunCommand, ShowsCompilerErrors) {
  const sandbox::Outcome outcome = cugrade_run({"broken.cu"});
  EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr("broken.cu:2"), HasSubstr("return missing;")));
  EXPECT_EQ(outcome.exit_code, 2);
}

TEST_F(RunCommand, RefusesWhatIsNoSourceFile) {
  EXPECT_EQ(cugrade_run({"absent.cu"}).errors, "cugrade: there is no file absent.cu\n");
  EXPECT_EQ(cugrade_run({"twice.cuh"}).errors, "cugrade: twice.cuh is not a .cu, .cpp, .cc or .c file\n");
}

}  // namespace
}  // namespace cugrade::cli
