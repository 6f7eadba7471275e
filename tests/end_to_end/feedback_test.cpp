// What a student reads, through the real command. One file holds every mistake, so that one compile serves.

#include "end_to_end/small_course.hpp"

namespace cugrade {
namespace {

using testing::HasSubstr;

constexpr const char* mistaken_doublings = R"(#include <cstdio>
#include <cstdlib>
__global__ void doubles(const float* in, float* out, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = 2 * in[threadIdx.x];
}
void right(const float* in, float* out, int n) { doubles<<<1, 64>>>(in, out, n); }
void too_many_threads(const float* in, float* out, int n) {
  doubles<<<1, 2048>>>(in, out, n);
  if (cudaGetLastError() != cudaSuccess) exit(1);
}
void no_blocks(const float* in, float* out, int n) {
  doubles<<<n / 256, 256>>>(in, out, n);
  if (cudaGetLastError() != cudaSuccess) exit(1);
}
__global__ void copies(const float* in, float* out) {
  out[threadIdx.x] = in[threadIdx.x];
  if (threadIdx.x == 3) printf("DEBUG from thread 3\n");
}
void prints(const float* in, float* out, int n) {
  printf("HOST n=%d\n", n);
  copies<<<1, n>>>(in, out);
}
__global__ void through_a_tile(const float* in, float* out) {
  __shared__ float tile[8][8];
  tile[7 - threadIdx.y][threadIdx.x] = in[(7 - threadIdx.y) * 8 + threadIdx.x];
  out[threadIdx.y * 8 + threadIdx.x] = 2 * tile[threadIdx.y][threadIdx.x];
}
void no_barrier(const float* in, float* out, int) { through_a_tile<<<1, dim3(8, 8)>>>(in, out); }
void empty(const float*, float*, int) {}
)";

class Feedback : public SmallCourse {
 protected:
  Feedback() {
    std::string tests = R"(#include <cugrade/test.hpp>
inline void expect_doubled(const char* function) {
  auto in = cugrade::random<float>(64);
  std::vector<float> expected = in;
  for (float& value : expected) value *= 2;
  auto out = cugrade::output<float>(64);
  cugrade::call_on_device(function, in, out, 64);
  EXPECT_THAT(out, cugrade::IsCloseTo(expected));
}
)";
    for (const char* name : {"right", "too_many_threads", "no_blocks", "prints", "no_barrier", "empty"})
      tests += fmt::format("TEST(Small, {0}) {{ expect_doubled(\"{0}\"); }}\n", name);
    write({{public_tests, tests}, {"answer/a.cu", mistaken_doublings}});
  }

  /// As in a handout, where two tests of each check are withheld.
  std::string report_on(const std::string& test) const {
    write({{rubric, fmt::format(R"(files: [a.cu]
checks:
  - {{id: results, kind: tests, points: 60, tests: Small.{}, withheld: 2}}
  - {{id: safety, kind: safety, points: 10, tests: Small.right, needs: {{results: 1}}}}
)",
                                test)}});
    return cugrade({"grade", "lab", "answer", "--own-code", "--public", "--backend", "cpu"}).output;
  }
};

TEST_F(Feedback, ARefusedLaunchIsNamedAtItsLineAndNotAsACrash) {
  EXPECT_THAT(report_on("too_many_threads"),
              testing::ContainsRegex("^a.cu:8: api-error: [^\n]*2048 threads per block; the limit is 1024"));
  EXPECT_THAT(report_on("no_blocks"),
              testing::ContainsRegex("^a.cu:12: api-error: [^\n]*grid's x dimension is 0"));
}

TEST_F(Feedback, AFailureShowsWhatWasPrintedAndEndsWithItsCommand) {
  EXPECT_THAT(report_on("prints"),
              HasSubstr("> HOST n=64\n       > DEBUG from thread 3\n   run = cugrade test Small.prints\n\n"));
}

TEST_F(Feedback, ARaceComesBeforeItsSymptomAndTheRowSaysFailed) {
  EXPECT_THAT(report_on("no_barrier"),
              testing::ContainsRegex("^a.cu:2[56]: race: [^\n]*tile.[0-7]..[0-7]..*probably also explains:\n "
                                     "+- wrong-result.*\n  failed +results"));
}

TEST_F(Feedback, ARightAnswerInAHandoutIsToldThatItLostNothing) {
  const std::string report = report_on("right");
  EXPECT_THAT(report, testing::ContainsRegex(
                          "passed +results +20 / 20 +1 of 1 test passed. Not run here: 2 hidden tests."));
  EXPECT_THAT(report, testing::EndsWith(
                          "Score: 20 of the 20 points that can be checked here. No point was lost.\n"
                          "Checked after you hand in: 50 more points, for results (40), safety (10).\n"));
}

TEST_F(Feedback, NoPointIsPendingWhenEveryTestFailed) {
  write({{rubric, R"(files: [a.cu]
checks:
  - {id: results, kind: tests, points: 60, tests: Small.empty}
  - {id: safety, kind: safety, points: 10, tests: Small.empty, needs: results}
)"}});
  const Score score = grade();
  EXPECT_EQ(score.score + score.pending, 0);
}

}  // namespace
}  // namespace cugrade
