// Luck, timers and warnings, through the real command. Each program picks its mistake by an argument, so
// that one compile serves them all.

#include "end_to_end/small_course.hpp"

namespace cugrade {
namespace {

using Verdicts = SmallCourse;
using testing::HasSubstr;

constexpr const char* program_that_needs_luck = R"(#include <cstdio>
__global__ void no_barrier(int* total) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x;
  atomicAdd(total, tile[127 - threadIdx.x]);
}
__global__ void unset_bins(int* total) {
  __shared__ int bins[128];
  atomicAdd(&bins[threadIdx.x], threadIdx.x);
  __syncthreads();
  atomicAdd(total, bins[threadIdx.x]);
}
__global__ void lost_update(int* total) { *total += blockIdx.x; }
__global__ void harmless_race(int* total) {
  if (*total < 8128) *total = 8128;
}
int main(int, char** arguments) {
  int *total, result = 0;
  cudaMalloc(&total, 4);
  cudaMemset(total, 0, 4);
  if (*arguments[1] == 'b') no_barrier<<<1, 128>>>(total);
  if (*arguments[1] == 'u') unset_bins<<<1, 128>>>(total);
  if (*arguments[1] == 'l') lost_update<<<128, 1>>>(total);
  if (*arguments[1] == 'h') harmless_race<<<128, 1>>>(total);
  cudaMemcpy(&result, total, 4, cudaMemcpyDeviceToHost);
  cudaFree(total);
  printf("%d\n", result);
}
)";

TEST_F(Verdicts, AFaultIsChargedOnceBySafetyOrElseByTheTestsThatItSpoils) {
  std::string checks = "files: [a.cu]\nchecks:\n";
  for (const char* mistake : {"barrier", "unset", "lost", "harmless"}) {
    checks += fmt::format(
        "  - {{id: {0}, kind: tests, points: 1, cases: [{{name: {0}, arguments: [{0}], output: '8128'}}]}}\n",
        mistake);
  }
  const auto scores = [&] {
    std::vector<double> points;
    const Score score = grade();
    points.reserve(score.checks.size());
    for (const CheckScore& check : score.checks) points.push_back(check.score);
    return points;
  };
  write({{rubric, checks}, {"answer/a.cu", program_that_needs_luck}});
  EXPECT_THAT(scores(), testing::ElementsAre(0, 0, 0, 1));
  write({{rubric, checks + "  - {id: safety, kind: safety, points: 1}\n"}});
  EXPECT_THAT(scores(), testing::ElementsAre(1, 1, 1, 1, 0));
}

constexpr const char* program_with_timers = R"(#include <cstdio>
#include <ctime>
extern "C" [[gnu::weak]] void cugrade_host_setup();
char mistake;
double now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (mistake == 's' ? 0 : time.tv_sec * 1e3) + time.tv_nsec / 1e6;
}
__global__ void fill(int* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = 7;
}
int main(int, char** arguments) {
  int unused;
  mistake = *arguments[1];
  int *out, *host = new int[2000];
  cudaMalloc(&out, 4 * 9000);
  fill<<<40, 256>>>(out, mistake == 'l' ? 2000 : 9000);
  if (mistake != 't') cudaMemcpy(host, out, 8000, cudaMemcpyDeviceToHost);
  if (mistake == 'q') cudaMemset(out, 0, 4);
  const double start = now();
  if (mistake == 'f') cudaMemset(out, 0, 4);
  if (mistake == 'h') cugrade_host_setup();
  fill<<<1, 64>>>(out, mistake == 'l' ? 64 : 2000);
  if (mistake != 'w') cudaMemcpy(host, out, 8000, cudaMemcpyDeviceToHost);
  printf("GPU time: %f ms\n", now() - start);
  printf("Last: %d\n", host[1999]);
}
)";

TEST_F(Verdicts, EachUnfairTimerGetsItsOwnWordsAndAWarningCostsNothing) {
  struct Mistake {
    const char* name;
    int line;
    const char* words;
  };
  constexpr Mistake mistakes[] = {{"none", 0, ""},
                                  {"queued-fill", 0, ""},
                                  {"fill", 22, "cudaMemset"},
                                  {"host-setup", 23, "other work on the CPU"},
                                  {"little", 24, "moves 3% as much"},
                                  {"touch", 25, "page faults"},
                                  {"seconds", 7, "whole seconds"}};
  std::string checks = "files: [a.cu]\nchecks:\n";
  for (const Mistake& mistake : mistakes) {
    checks += fmt::format(
        "  - {{id: {0}, kind: fair-timing, points: 1, arguments: [{0}], timers: [{{label: GPU time, "
        "covers: [kernel, d2h], excludes: [fill, host-setup, first-touch]}}]}}\n",
        mistake.name);
  }
  write({{rubric, checks}, {"answer/a.cu", program_with_timers}});
  const Score score = grade();
  for (std::size_t i = 0; i < std::size(mistakes); ++i) {
    const CheckScore& check = score.checks.at(i);
    EXPECT_EQ(check.score, mistakes[i].line == 0 ? 1 : 0) << check.id;
    if (mistakes[i].line == 0) continue;
    EXPECT_EQ(check.findings.at(0).where.line, mistakes[i].line) << check.id;
    EXPECT_THAT(check.findings.at(0).message, HasSubstr(mistakes[i].words));
  }
  ASSERT_EQ(score.findings.size(), 1);
  EXPECT_EQ(score.findings[0].kind, FindingKind::compiler_warning);
  EXPECT_EQ(score.findings[0].where.line, 14);
  EXPECT_TRUE(score.findings[0].advisory);

  EXPECT_THAT(cugrade({"inspect", "answer/a.cu", "--", "wait"}).output,
              testing::AllOf(HasSubstr("a.cu:26: unfair-timer"), HasSubstr("gave 1 warning")));
  EXPECT_THAT(cugrade({"inspect", "answer/a.cu", "--", "none"}).output,
              testing::Not(HasSubstr("unfair-timer")));
}

TEST_F(SmallCourse, ATimesUnitCountsAndANoteOnStandardErrorDoesNot) {
  write({{rubric, R"(files: [a.cu]
checks:
  - {id: one, kind: fair-timing, points: 1, timers: [{position: 1, covers: [kernel], excludes: [h2d]}]}
  - {id: total, kind: fair-timing, points: 1, timers: [{label: Total, covers: [kernel]}]}
  - {id: low, kind: fair-timing, points: 1, timers: [{label: Average, covers: [kernel], single: true}]}
  - {id: unit, kind: fair-timing, points: 1, timers: [{label: Mislabelled, covers: [kernel]}]}
)"},
         {"answer/a.cu", R"(#include <cstdio>
__global__ void adds(int* value) { *value += 1; }
int main() {
  int host = 0, *value;
  cudaMalloc(&value, sizeof host);
  cudaEvent_t marks[4];
  for (cudaEvent_t& mark : marks) cudaEventCreate(&mark);
  cudaEventRecord(marks[0]);
  cudaMemcpy(value, &host, sizeof host, cudaMemcpyHostToDevice);
  cudaEventRecord(marks[1]);
  adds<<<1, 1>>>(value);
  cudaEventRecord(marks[2]);
  for (int i = 0; i < 50; ++i) adds<<<1, 1>>>(value);
  cudaEventRecord(marks[3]);
  cudaDeviceSynchronize();
  float ms[3];
  for (int i = 0; i < 3; ++i) cudaEventElapsedTime(&ms[i], marks[i], marks[i + 1]);
  fprintf(stderr, "debug: upload %f ms\n", ms[0]);
  printf("%f\nTotal %f\nMislabelled %f seconds\n", ms[1], ms[2], ms[1]);
  printf("Average %f ms\n", ms[2] / 55);
}
)"}});
  std::vector<double> points;
  const Score score = grade();
  std::ranges::transform(score.checks, std::back_inserter(points), &CheckScore::score);
  EXPECT_THAT(points, testing::ElementsAre(1, 1, 0, 0));
}

TEST_F(SmallCourse, TheFlagForPerThreadStreamsLetsThreadsOverlap) {
  const std::string checks = R"(files: [a.cu]
checks:
  - {id: overlap, kind: uses, points: 1, require: overlap, arguments: []}
)";
  write({{"answer/a.cu", R"(#include <thread>
__global__ void doubles(int* values) { values[threadIdx.x] *= 2; }
int main() {
  int *host, *values;
  cudaMallocHost(&host, 2048);
  cudaMalloc(&values, 2048);
  for (int at = 0; at < 512; at += 128) {
    std::thread([=] {
      cudaMemcpyAsync(values + at, host + at, 512, cudaMemcpyHostToDevice);
      doubles<<<1, 128>>>(values + at);
      cudaMemcpyAsync(host + at, values + at, 512, cudaMemcpyDeviceToHost);
    }).join();
  }
  cudaDeviceSynchronize();
}
)"},
         {rubric, checks}});
  EXPECT_EQ(grade().score, 0);
  write({{rubric, checks + "build: {flags: [--default-stream, per-thread]}\n"}});
  expect_full_marks(grade());
}

TEST_F(SmallCourse, RunAndInspectKnowPerThreadStreamsFromTheProgram) {
  const std::string program = R"(#include <cstdio>
#include <thread>
__global__ void stores(int* value, int number) { *value = number; }
int main() {
  int* value;
  cudaMalloc(&value, 4);
  for (int number : {1, 2}) std::thread([=] { stores<<<1, 1>>>(value, number); }).join();
  cudaStream_t idle;
  cudaStreamCreate(&idle);
  cudaGraph_t graph;
  cudaStreamBeginCapture(idle, cudaStreamCaptureModeRelaxed);
  std::thread([=] { printf("%s\n", cudaGetErrorName(cudaStreamSynchronize(0))); }).join();
  cudaStreamEndCapture(idle, &graph);
  cudaFree(value);
}
)";
  write({{"streams.cu", program}});
  const std::string flag = "--nvcc=--default-stream=per-thread";
  EXPECT_THAT(cugrade({"run", "streams.cu", "--backend", "cpu"}).output,
              testing::HasSubstr("CaptureImplicit"));
  EXPECT_EQ(cugrade({"run", "streams.cu", "--backend", "cpu", flag}).output, "cudaSuccess\n");
  EXPECT_THAT(cugrade({"inspect", "streams.cu"}).output, testing::Not(testing::HasSubstr(": race")));
  EXPECT_THAT(cugrade({"inspect", "streams.cu", flag}).output, testing::HasSubstr(": race"));
}

TEST_F(SmallCourse, UseForShowEarnsNothingInADebugBuild) {
  write({{rubric, R"(files: [a.cu]
build: {flags: [-G]}
checks:
  - {id: real, kind: uses, points: 1, arguments: real, require: [shared-memory, constant-memory]}
  - {id: show, kind: uses, points: 1, arguments: show, require: [shared-memory, constant-memory]}
)"},
         {"answer/a.cu", R"(#include <cstdio>
__constant__ int factors[] = {3, 3};
__device__ int at(const int* values, int i) { return values[i]; }
__global__ void triples(int* data, bool is_real) {
  __shared__ int tile[32];
  tile[threadIdx.x] = at(data, threadIdx.x);
  __syncthreads();
  const int product = at(factors, 1) * at(tile, threadIdx.x ^ 1);
  data[32 + threadIdx.x] = is_real ? product : 3 * at(data, threadIdx.x ^ 1);
}
int main(int, char** words) {
  int host[64], *data;
  for (int i = 0; i < 64; ++i) host[i] = i;
  cudaMalloc(&data, sizeof host);
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  triples<<<1, 32>>>(data, words[1][0] == 'r');
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
}
)"}});
  const Score score = grade();
  EXPECT_EQ(score.checks.at(0).score, 1);
  EXPECT_EQ(score.checks.at(1).score + score.checks.at(1).pending, 0);
}

TEST_F(SmallCourse, SwappedLaunchSizesLeadOnlyOnceSomethingFails) {
  const auto answer = [](const std::string& sizes) {
    return kernel_of_twice +
           fmt::format(
               "void twice(const float* in, float* out, int n) {{\n"
               "  const int threads = 32, blocks = (n + 31) / 32;\n  doubles<<<{}>>>(in, out, n);\n}}\n",
               sizes);
  };
  write({{rubric, "files: [a.cu]\nchecks: [{id: results, kind: tests, points: 1, tests: Twice.*}]\n"},
         {public_tests, test_of_twice("Any", 100)},
         {"answer/a.cu", answer("threads, blocks")}});
  EXPECT_THAT(grade().findings, testing::IsEmpty());
  write({{public_tests, test_of_twice("Any", 40'000)}});
  EXPECT_THAT(cugrade({"grade", "lab", "answer", "--own-code"}).output,
              testing::ContainsRegex("^a.cu:7: [^\n]*sizes swapped"));
}

TEST_F(SmallCourse, AStudentIsToldThatAKernelWasTooLongToCount) {
  write({{rubric, R"(files: [a.cu]
checks: [{id: lean, kind: efficiency, points: 1, arguments: [], bounds: {sectors_per_request: 5}}]
)"},
         {"answer/a.cu", R"(__global__ void waits(volatile int* flag) {
  for (unsigned i = 0; i < 2'000'000'000; ++i) *flag = i;
}
int main() {
  int* flag;
  cudaMalloc(&flag, 4);
  waits<<<1, 1>>>(flag);
  cudaDeviceSynchronize();
}
)"}});
  const CheckScore check = grade().checks.at(0);
  EXPECT_EQ(check.pending, 1);
  EXPECT_THAT(check.note, testing::StartsWith("A kernel ran for too long to be counted."));
}

}  // namespace
}  // namespace cugrade
