// A lost point needs evidence against the student, and names its cause.

#include "end_to_end/small_course.hpp"

namespace cugrade {
namespace {

using testing::HasSubstr;

class Blame : public SmallCourse {
 protected:
  void write_course_with(const std::string& staff_file, const std::string& reference) const {
    write({{rubric,
            "files: [a.cu]\nsupplied: [staff.cpp]\n"
            "checks: [{id: r, kind: tests, points: 10, cases: [{name: p, output: '7'}]}]\n"},
           {"starter/lab/staff.cpp", staff_file}});
    if (!reference.empty()) write({{"reference/lab/a.cu", reference}});
  }

  static std::string prints_after(const std::string& statement) {
    return fmt::format(R"(#include <cstdio>
void greet(int* number);
__global__ void set(int* number) {{ *number = 7; }}
int main() {{
  int* number;
  cudaMallocManaged(&number, sizeof(int));
  {}
  set<<<1, 1>>>(number);
  cudaDeviceSynchronize();
  printf("%d\n", *number);
}}
)",
                       statement);
  }

  static constexpr const char* starts_a_process =
      "#include <cstdio>\nvoid greet(int* number) { *number = fgetc(popen(\"true\", \"r\")); }\n";
};

TEST_F(Blame, WhatTheReferenceSuffersTooIsTheCoursesFault) {
  write_course_with("void greet(int* number) {\n  number[1LL << 40] = 1;\n}\n",
                    prints_after("greet(number);"));
  write({{"answer/a.cu", prints_after("greet(number); // mine")}});
  const Score score = grade();
  EXPECT_EQ(score.pending, 10);
  EXPECT_THAT(score.checks.at(0).note, HasSubstr("the course's fault"));
  EXPECT_EQ(score.checks.at(0).findings.at(0).where, (SourceLine{"staff.cpp", 2}));
  EXPECT_EQ(cugrade({"validate", "lab"}).exit_code, 1);
}

TEST_F(Blame, AStudentsBadArgumentToSuppliedCodeIsTheirs) {
  write_course_with("#include <cstdlib>\nvoid greet(int* number) { system(\"pause\"); *number = 1; }\n",
                    prints_after("greet(number);"));
  write({{"answer/a.cu", prints_after("greet(nullptr);")}});
  const Score score = grade();
  EXPECT_EQ(score.score + score.pending, 0);
}

TEST_F(Blame, ACallThatTheSandboxRefusesInStaffCodeIsNamedThoughTheReferenceAvoidsIt) {
  write_course_with(starts_a_process, prints_after(""));
  write({{"answer/a.cu", prints_after("greet(number);")}});
  const Score score = grade();
  EXPECT_EQ(score.pending, 10);
  EXPECT_THAT(score.checks.at(0).note, HasSubstr("staff.cpp calls popen, which the sandbox refuses"));
}

TEST_F(Blame, ASuppliedFileThatDoesNotCompileIsTheCoursesFaultWithOrWithoutAReference) {
  write({{"answer/a.cu", prints_after("greet(number);")}});
  for (const std::string& reference : {std::string(), prints_after("")}) {
    write_course_with("void greet(int* number) {\n  *nubmer = 1;\n}\n", reference);
    const sandbox::Outcome outcome = cugrade({"grade", "lab", "answer"});
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.errors, HasSubstr("the course is at fault, not the submission: staff.cpp:2:"));
    EXPECT_FALSE(exists(path("score.yaml")));
  }
}

TEST_F(Blame, AFunctionThatSuppliedCodeNeedsAndTheStudentLacksIsTheirs) {
  write_course_with("void mine();\nvoid greet(int*) { mine(); }\n", "");
  write({{"answer/a.cu", prints_after("")}});
  EXPECT_EQ(grade().checks.at(0).findings.at(0).kind, FindingKind::compile_error);
}

TEST_F(Blame, ADamagedCacheIsBuiltAgain) {
  environment_["XDG_CACHE_HOME"] = path("cache");
  write_course_with("void greet(int*) {}\n", prints_after(""));
  expect_full_marks(grade("reference/lab"));
  for (const auto& file : std::filesystem::recursive_directory_iterator(path("cache"))) {
    if (file.path().extension() != ".so") continue;
    write_files(file.path().parent_path(),
                {{file.path().filename(), read_file(file).replace(4096, 4096, 4096, '\0')}});
  }
  expect_full_marks(grade("reference/lab"));
}

TEST_F(Blame, AWriteThatFailsIsAnErrorWithStatus3) {
  write_course_with("void greet(int*) {}\n", prints_after(""));
  for (const char* line :
       {"ulimit -f 0; exec \"$0\" grade lab reference/lab 2>&1 | cat; exit ${PIPESTATUS[0]}",
        "ulimit -f 64; \"$0\" grade lab reference/lab 2>&1 | cat; exit ${PIPESTATUS[0]}",
        "\"$0\" grade lab reference/lab -o /dev/full 2>&1", "\"$0\" list 2>&1 >/dev/full"}) {
    const sandbox::Outcome outcome = sandbox::run_trusted(
        {.arguments = {"bash", "-c", fmt::format("({}) | cat; exit ${{PIPESTATUS[0]}}", line),
                       CUGRADE_PROGRAM},
         .folder = path("")});
    EXPECT_EQ(outcome.exit_code, 3) << line;
    EXPECT_THAT(outcome.output, testing::ContainsRegex("ulimit|No space left")) << line;
  }
}

TEST_F(Blame, ARefusedLaunchIsNamedWithItsLineValueAndLimit) {
  write({{rubric,
          "files: [a.cu]\nchecks:\n  - {id: hidden, kind: tests, points: 10, tests: Twice.Hidden}\n"
          "  - {id: large, kind: tests, points: 10, tests: Twice.Large}\n"
          "  - {id: safe, kind: safety, points: 10, tests: Twice.Hidden}\n"},
         {"assignments/lab/hidden_test.cpp", test_of_twice("Hidden", 2000)},
         {public_tests, test_of_twice("Large", 1 << 20, "cugrade::large_test();")}});
  for (const char* reaction : {"", "cudaGetLastError();", "if (cudaGetLastError() != cudaSuccess) exit(1);",
                               "if (cudaGetLastError() != cudaSuccess) throw 1;"}) {
    SCOPED_TRACE(reaction);
    write({{"answer/a.cu", fmt::format("{}void twice(const float* in, float* out, int n) {{\n"
                                       "  doubles<<<1, n>>>(in, out, n);\n  {}\n}}\n",
                                       kernel_of_twice, reaction)}});
    const Score score = grade();
    EXPECT_THAT(score.checks.at(2).findings, testing::IsEmpty()) << "it has the same cause";
    for (std::size_t check = 0; check < 2; ++check) {
      const Finding& finding = score.checks.at(check).findings.at(0);
      EXPECT_EQ(finding.kind, FindingKind::api_error);
      EXPECT_EQ(finding.where.line, 6);
      EXPECT_THAT(finding.message, HasSubstr(fmt::format("{} threads per block; the limit is 1024",
                                                         check == 0 ? 2000 : 1 << 20)));
      EXPECT_THAT(finding.hint, HasSubstr("more blocks"));
    }
  }
}

}  // namespace
}  // namespace cugrade
