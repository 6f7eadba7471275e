// `test`, `trace`, `profile` and the estimate, through the real command.

#include "end_to_end/small_course.hpp"
#include "support/environment.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* tiled_flip = R"(#include <cstdio>
__global__ void flips(const float* in, float* out, int side) {
  __shared__ float tile[32][33];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  if (top + y < side && left + x < side) tile[y][x] = in[(top + y) * side + left + x];
  __syncthreads();
  if (left + y < side && top + x < side) out[(left + y) * side + top + x] = tile[x][y];  // <img src=x onerror=f()>
}
void flip(const float* in, float* out, int side) {
  if (side == 3) printf("<script>side %d\n", side);
  const int blocks = (side + 31) / 32;
  flips<<<dim3(blocks, blocks), dim3(32, 32)>>>(in, out, side);
}
)";

constexpr const char* flipping = R"(#include <cugrade/test.hpp>
inline void expect_flipped(int side) {
  std::vector<float> in(side * side), expected(in.size());
  for (int i = 0; i < side * side; ++i) expected[i % side * side + i / side] = in[i] = i + 1;
  auto out = cugrade::output<float>(in.size());
  cugrade::call_on_device("flip", in, out, side);
  EXPECT_THAT(out, cugrade::Equals(expected));
}
TEST(Small, Three) { expect_flipped(3); }
TEST(Small, Forty) { expect_flipped(40); }
TEST(Speed, Square) {
  cugrade::large_test();
  expect_flipped(2048);
}
)";

class Debugging : public SmallCourse {
 protected:
  Debugging() {
    write({{rubric, R"(files: [a.cu]
checks:
  - {id: results, kind: tests, points: 60, tests: Small.*}
  - {id: speed, kind: speed, points: 40, tests: Speed.*, needs: {results: 1}}
)"},
           {public_tests, flipping},
           {"reference/lab/a.cu", tiled_flip}});
  }

  void answer_with(const std::string& right, const std::string& wrong) const {
    write({{"answer/a.cu", replaced(tiled_flip, right, wrong)}});
  }

  sandbox::Outcome on_the_answer(const std::string& command, std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {command, "--own-code", "lab", "answer"});
    return cugrade(words);
  }
};

TEST_F(Debugging, TestTracesTheFirstWrongValueBackToTheInput) {
  answer_with("= tile[x][y]", "= tile[y][x]");
  const sandbox::Outcome outcome = on_the_answer("test");
  EXPECT_FALSE(outcome.succeeded());
  EXPECT_THAT(outcome.output,
              AllOf(testing::StartsWith("FAILED Small.Three\n  flip(in, out, side = 3)"),
                    HasSubstr("Thread (1, 0) wrote 2 to out[1] at line 7, from tile[0][1] = 2."),
                    HasSubstr("Thread (1, 0) wrote 2 to tile[0][1] at line 5, from in[1] = 2."),
                    HasSubstr("<script>side 3")));
  EXPECT_THAT(on_the_answer("trace", {"--thread", "2,1"}).output,
              ContainsRegex("line 5 +read +in.5. += 6\n +line 5 +write +tile.1..2. += 6"));
  EXPECT_THAT(on_the_answer("trace", {"--element", "tile[2][0]"}).output,
              ContainsRegex("line 5 +thread .0, 2. +write +tile.2..0. += 7"));
}

TEST_F(Debugging, TestDoesNotBlameAKernelThatNeverRan) {
  answer_with("  flips<<<", "  if (side < 0) flips<<<");
  EXPECT_THAT(on_the_answer("test").output,
              AllOf(HasSubstr("No kernel was launched"), Not(HasSubstr("the kernel stores"))));
}

TEST_F(Debugging, TestKeepsHiddenTestsForStaff) {
  write({{"answer/a.cu", tiled_flip},
         {"assignments/lab/hidden_test.cpp",
          replaced(replaced(flipping, "TEST(Small, ", "TEST(Small, Secret"), "Square", "Other")}});
  EXPECT_THAT(on_the_answer("test", {"Small.SecretThree"}).output, Not(HasSubstr("side = 3")));
  EXPECT_THAT(on_the_answer("test", {"Small.SecretThree", "--staff"}).output, HasSubstr("side = 3"));
}

TEST_F(Debugging, GdbStopsInTheFunctionAndTheKernelStillRuns) {
  if (!find_program("gdb")) GTEST_SKIP() << "gdb is not installed";
  answer_with("out[(left", R"(printf("ran %d\n", 6 * 7), out[(left)");
  EXPECT_THAT(on_the_answer("test", {"Small.Three", "--gdb", "--", "-batch", "-ex", "info args", "-ex",
                                     "echo GO\\n", "-ex", "continue"})
                  .output,
              ContainsRegex("\nside = 3\nGO\n.*ran 42"));
}

TEST_F(Debugging, ProfileNamesTheChangeAndThenShowsItsGain) {
  answer_with("32][33", "32][32");
  EXPECT_THAT(on_the_answer("profile").output,
              AllOf(HasSubstr("Change this first\n  Avoid bank conflicts (a.cu:7)"),
                    HasSubstr("load 32 (1 would do)")));
  write({{"answer/a.cu", tiled_flip}});
  EXPECT_THAT(on_the_answer("profile").output,
              AllOf(ContainsRegex("bank turns that were not needed +0% +94%"), Not(HasSubstr("Avoid bank"))));
  answer_with("= tile[x][y]", "= in[(top + x) * side + left + y]");
  EXPECT_THAT(on_the_answer("profile").output,
              HasSubstr("Change this first\n  Coalesce global memory (a.cu:7)"));
}

TEST_F(Debugging, AnEstimateEarnsNothingAndIsTheSameInAHandout) {
  answer_with("32][33", "32][32");
  const auto speed_in = [&](const std::string& course) {
    const sandbox::Outcome outcome =
        on_the_answer("grade", {"--course", course, "--public", "--backend", "cpu", "--format", "yaml"});
    return score_from_yaml(outcome.output, outcome.errors).checks.back();
  };
  const CheckScore speed = speed_in(".");
  EXPECT_EQ(speed.status, CheckStatus::pending);
  EXPECT_EQ(speed.score, 0);
  EXPECT_GT(speed.figures.at("estimated_ratio"), 1.2);

  write({{"assignments/lab/README.md", "# Lab\n"}});
  const sandbox::Outcome handout = cugrade({"handout", "lab", "given", "--archives", "https://example.edu"});
  ASSERT_TRUE(handout.succeeded()) << handout.errors;
  EXPECT_NEAR(speed_in("given/.cugrade").figures.at("estimated_ratio"), speed.figures.at("estimated_ratio"),
              0.01);
}

TEST_F(Debugging, ProfileSeesTheFieldsThatNobodyAskedFor) {
  write({{"fields.cu", R"(struct Body { float x, y, z, speed, rest[4]; };
__global__ void moves(Body* bodies) {
  Body& body = bodies[blockIdx.x * 256 + threadIdx.x];
  body.x += body.speed;
}
int main() {
  Body* bodies;
  cudaMalloc(&bodies, sizeof(Body) << 22);
  moves<<<1 << 14, 256>>>(bodies);
  cudaDeviceSynchronize();
}
)"}});
  EXPECT_THAT(cugrade({"profile", "fields.cu"}).output,
              AllOf(HasSubstr("Change this first\n  Coalesce global memory"), HasSubstr("bodies[1].")));
}

TEST_F(Debugging, AFewBusyBlocksMoveNoMoreThroughDram) {
  write({{"uneven.cu", R"(__global__ void settles(float* values) {
  float& value = values[blockIdx.x * 256 + threadIdx.x];
  float x = value;
  for (int i = 0; i < (blockIdx.x / 4 == 125 ? 20000 : 1); ++i) x = x / 2 + 1;
  value = x;
}
int main() {
  float* values;
  cudaMalloc(&values, 1 << 20);
  cudaMemset(values, 0, 1 << 20);
  settles<<<1024, 256>>>(values);
  cudaDeviceSynchronize();
}
)"}});
  EXPECT_THAT(cugrade({"profile", "uneven.cu"}).output, ContainsRegex("moved through DRAM +1.05 MB"));
}

TEST_F(Debugging, TraceShowsHalvesAsNumbers) {
  write({{public_tests, R"(#include <cugrade/test.hpp>
struct Half { unsigned short bits; };
TEST(Small, Widens) {
  auto out = cugrade::output<float>(1);
  cugrade::call_on_device("widen", cugrade::input(std::vector<Half>{{0x3e00}}), out);
  EXPECT_THAT(out, cugrade::Equals(std::vector<float>{1.5}));
}
TEST(Speed, None) {}
)"},
         {"answer/a.cu", R"(#include <cuda_fp16.h>
__global__ void widens(const half* in, float* out) { *out = *in; }
void widen(const half* in, float* out) { widens<<<1, 1>>>(in, out); }
)"}});
  EXPECT_THAT(on_the_answer("trace", {"Small.Widens"}).output, ContainsRegex("read +in.0. += 1.5"));
}

TEST_F(Debugging, ABrowserDrawsThePagesAndRunsNothingOfTheStudents) {
  if (!find_program("chromium")) GTEST_SKIP() << "chromium is not installed";
  answer_with("__syncthreads();", "");
  on_the_answer("test", {"Small.Three", "--html", "test.html"});
  answer_with("32][33", "32][32");
  on_the_answer("profile", {"--html", "profile.html"});
  write({{"probe.html", read_file(CUGRADE_SOURCE_DIR "/tests/end_to_end/pages_probe.html")}});
  const sandbox::Outcome browser =
      sandbox::run_trusted({.arguments = {"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                                          "--disable-background-networking", "--allow-file-access-from-files",
                                          "--dump-dom", path("probe.html")},
                            .environment = {{"HOME", path("home")}}},
                           120);
  EXPECT_THAT(browser.output, HasSubstr(R"(foreign elements: 0
scrolls sideways: false
threads in the race: 2
threads differ in colour: true
lanes wired to banks: 32
)"));
}

}  // namespace
}  // namespace cugrade
