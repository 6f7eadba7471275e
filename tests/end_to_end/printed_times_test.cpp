// Whole-program cases whose programs print times, in a course and in its handout.

#include "authoring/handout_course.hpp"
#include "end_to_end/trial.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

constexpr const char* timed_program = R"(#include <chrono>
#include <cstdio>
#include <ctime>
__managed__ long long cycles;
__managed__ int best;
__global__ void solve() {
  const long long start = clock64();
  best = 42;
  cycles = clock64() - start;
}
int main() {
  using namespace std::chrono;
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  const auto began = steady_clock::now();
  const time_t second = time(nullptr);
  cudaEventRecord(start);
  solve<<<1, 1>>>();
  cudaEventRecord(stop);
  cudaDeviceSynchronize();
  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);
  const auto length = steady_clock::now() - began;
  const clock_t ticks = clock();
  printf("Best time: %d\n", best);
  printf("%.9f\n", duration<double>(length).count());
  printf("PASSED %d cases in %.2f ms\n", 8, ms);
  printf("%d %ld %.2f\n", int(duration_cast<milliseconds>(length).count()), time(nullptr) - second, 4e-6 / ms);
  printf("host %.2f, cycles %lld\n", double(clock() - ticks) / CLOCKS_PER_SEC, cycles);
  printf("Kernel time: %f ms\n", ms);
}
)";

class PrintedTimes : public testing::Test {
 protected:
  PrintedTimes() {
    write_files(course_.path(), {{"starter/lab/lab.cu", "int main() {}"},
                                 {"reference/lab/lab.cu", timed_program},
                                 {"assignments/lab/assignment.yaml", R"(
files: lab.cu
checks:
  - {id: recorded, kind: tests, points: 1, cases: {name: a}}
  - id: written
    kind: tests
    points: 2
    only_lines: [Best, PASSED]
    cases: {name: b, output: "Best time: 42\nPASSED 8 cases in 0.00 ms"}
)"}});
  }

  static Score score_of(const std::string& answer, const Path& course) {
    const TemporaryFolder folder;
    write_files(folder.path(), {{"lab.cu", answer}});
    return grading::grade(Course(course).load("lab"), submission::take_snapshot({folder.path()}, {"lab.cu"}),
                          trial_settings(std::nullopt));
  }

  static std::vector<double> points_of(const Score& score) {
    return {check_named(score, "recorded").score, check_named(score, "written").score};
  }

  /// Every one of its times differs from the reference's.
  const std::string slower_ =
      replaced(replaced(replaced(timed_program, "  float ms",
                                 "  { timespec rest{1, 0}; nanosleep(&rest, nullptr); }\n  float ms"),
                        "Kernel time: %f ms", "It took %f s"),
               "cycles = clock64()", "cycles = 77 + clock64()");
  const std::string wrong_best_ = replaced(timed_program, "best = 42", "best = 41");
  const std::string wrong_beside_a_time_ = replaced(timed_program, "8, ms", "7, ms");
  TemporaryFolder course_, handout_;
};

TEST_F(PrintedTimes, OnlyTheNumbersThatComeFromAClockArePassedOver) {
  write_files(handout_.path(),
              authoring::public_course(Course(course_.path()).load("lab"), trial_settings({})));
  for (const Path& course : {course_.path(), handout_.path()}) {
    EXPECT_THAT(points_of(score_of(slower_, course)), testing::ElementsAre(1, 2));
    EXPECT_THAT(points_of(score_of(wrong_best_, course)), testing::ElementsAre(0, 0));
    EXPECT_THAT(points_of(score_of(wrong_beside_a_time_, course)), testing::ElementsAre(0, 0));
  }
  EXPECT_EQ(read_file(handout_.path() / "assignments/lab/recorded/1/output.txt"),
            "Best time: 42\n{time}\nPASSED 8 cases in {time} ms\n{time} {time} {time}\n"
            "host {time}, cycles {time}\n\n");
}

TEST_F(PrintedTimes, TheRecordedOutputOfRelease010StillPasses) {
  remove_all(course_.path() / "reference");
  write_files(course_.path() / "assignments/lab",
              {{"recorded/1/output.txt", "Elapsed: 17\nPASSED 8 cases in 9.99 ms\n"}, {"assignment.yaml", R"(
files: lab.cu
checks: {id: a, kind: tests, points: 1, require_kernel: false, only_lines: [Elapsed, PASSED],
         cases: {name: a, output: {file: recorded/1/output.txt}}})"}});
  EXPECT_EQ(check_named(score_of(timed_program, course_.path()), "a").score, 1);
}

TEST_F(PrintedTimes, WithNoReferenceWhatMayBeATimeIsLeftUndecided) {
  remove_all(course_.path() / "reference");
  const std::string other_time = replaced(timed_program, "8, ms", "8, 5.0");
  EXPECT_EQ(check_named(score_of(other_time, course_.path()), "written").pending, 2);
  const Score wrong = score_of(wrong_best_, course_.path());
  EXPECT_EQ(check_named(wrong, "written").score + check_named(wrong, "written").pending, 0);
}

}  // namespace
}  // namespace cugrade
