#include <gmock/gmock.h>

#include "sandbox/process.hpp"

namespace cugrade::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

// One compile serves the tests: it reads its length from the file that its first argument names.
constexpr const char* inspected_program = R"(#include <chrono>
#include <cstdio>
__global__ void spread(float* out, int rounds) {
  for (int i = 0; i < rounds; ++i) atomicAdd(&out[0], 0.f);
  out[threadIdx.x * 8 + 8] = 1;
}
int main(int, char** arguments) {
  int n = 0, rounds = 0;
  if (fscanf(fopen(arguments[1], "r"), "%d", &n) != 1 || scanf("%d", &rounds) != 1) return 4;
  fclose(fopen("result.txt", "w"));
  float* out;
  if (cudaMalloc(&out, n * sizeof(float)) != cudaSuccess) return 1;
  cudaMemset(out, 0, 4);
  const auto start = std::chrono::steady_clock::now();
  spread<<<1, 32>>>(out, rounds);
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("Kernel: %f s\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
)";

class InspectCommand : public testing::Test {
 protected:
  InspectCommand() {
    write_files(folder_.path(), {{"spread.cu", inspected_program},
                                 {"data/size.txt", "250"},
                                 {"short.txt", "1"},
                                 {"long.txt", "2000000000"},
                                 {"broken.cu", "int main() {\n  return missing;\n}\n"}});
  }

  sandbox::Outcome inspect(std::vector<std::string> arguments) {
    static const TemporaryFolder cache;
    arguments.insert(arguments.begin(), {CUGRADE_PROGRAM, "inspect"});
    return sandbox::run_trusted({.arguments = arguments,
                                 .environment = {{"XDG_CACHE_HOME", cache.path()}},
                                 .folder = folder_.path()});
  }

  TemporaryFolder folder_;
};

TEST_F(InspectCommand, GivesEveryKindOfFindingAndTheTimers) {
  const sandbox::Outcome outcome = inspect({"spread.cu", "--input", "short.txt", "--", "data/size.txt"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.errors;
  for (const char* expected :
       {"spread.cu:5: out-of-bounds", "out[256], but 'out' has 250 elements", "spread.cu:5: uncoalesced",
        "spread.cu:12: leak", "spread.cu:13: unchecked-call", "\"Kernel\" covers: first-launch, kernel",
        "4 findings."}) {
    EXPECT_THAT(outcome.output, HasSubstr(expected));
  }
  EXPECT_FALSE(exists(folder_.path() / "result.txt"));
}

TEST_F(InspectCommand, GivesTheSameDocumentEveryTime) {
  const std::vector<std::string> call = {
      "spread.cu", "--format", "yaml", "--input", "short.txt", "--", folder_.path() / "data/size.txt"};
  const std::string document = inspect(call).output;
  EXPECT_THAT(document, testing::AllOf(testing::StartsWith("format: 1"), HasSubstr("kind: leak"),
                                       HasSubstr("timers:")));
  EXPECT_EQ(inspect(call).output, document);
}

TEST_F(InspectCommand, SaysThatAProgramWasTooLargeAndWhatItSaw) {
  const sandbox::Outcome outcome =
      inspect({"spread.cu", "--budget", "1", "--input", "long.txt", "--", "data/size.txt"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, HasSubstr("too large to finish"));
  EXPECT_THAT(outcome.output, HasSubstr("spread.cu:13: unchecked-call"));
  EXPECT_THAT(outcome.output, testing::AllOf(Not(HasSubstr("timeout")), Not(HasSubstr("leak"))));
}

TEST_F(InspectCommand, SaysThatAProgramGaveUp) {
  EXPECT_THAT(inspect({"spread.cu", "--", "data/size.txt"}).output, HasSubstr("exited with status 4"));
}

TEST_F(InspectCommand, ShowsCompileErrorsAndRefusesMissingFiles) {
  EXPECT_THAT(inspect({"broken.cu"}).output, HasSubstr("broken.cu:2: compile-error"));
  EXPECT_EQ(inspect({"absent.cu"}).exit_code, 2);
  EXPECT_EQ(inspect({"spread.cu", "--data", "absent.txt"}).exit_code, 2);
}

}  // namespace
}  // namespace cugrade::cli
