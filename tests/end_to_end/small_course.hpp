#pragma once

// A course of one assignment, written by the test that uses it, and graded through the real command.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sandbox/process.hpp"
#include "score/yaml.hpp"

namespace cugrade {

class SmallCourse : public testing::Test {
 protected:
  /// Paths are below the course. The starter gets an empty a.cu unless one is given.
  void write(FileSet files) const {
    if (!exists(path("starter/lab/a.cu"))) files.emplace("starter/lab/a.cu", "int main() {}\n");
    write_files(folder_.path(), files);
  }

  Path path(const std::string& name) const { return folder_.path() / name; }

  sandbox::Outcome cugrade(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), CUGRADE_PROGRAM);
    return sandbox::run_trusted(
        {.arguments = arguments, .environment = environment_, .folder = folder_.path()});
  }

  Score grade(const std::string& submission = "answer") const {
    const sandbox::Outcome outcome = cugrade({"grade", "lab", submission, "--own-code", "--format", "yaml"});
    if (!outcome.succeeded()) throw std::runtime_error(outcome.output + outcome.errors);
    return score_from_yaml(outcome.output, "the output");
  }

  static void expect_full_marks(const Score& score) {
    EXPECT_EQ(score.score, score.max_score) << to_yaml(score);
  }

  static constexpr const char* rubric = "assignments/lab/assignment.yaml";
  static constexpr const char* public_tests = "assignments/lab/public_test.cpp";

  /// Of `void twice(const float* in, float* out, int n)`.
  static std::string test_of_twice(const std::string& name, int length, const std::string& first = "") {
    return fmt::format(R"(#include <cugrade/test.hpp>
TEST(Twice, {0}) {{
  {1}
  auto in = cugrade::random<float>({2});
  std::vector<float> expected = in;
  for (float& value : expected) value *= 2;
  auto out = cugrade::output<float>({2});
  cugrade::call_on_device("twice", in, out, {2});
  EXPECT_THAT(out, cugrade::IsCloseTo(expected));
}}
)",
                       name, first, length);
  }

  static constexpr const char* kernel_of_twice =
      R"(__global__ void doubles(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
)";

  std::map<std::string, std::string> environment_;

 private:
  TemporaryFolder folder_;
};

}  // namespace cugrade
