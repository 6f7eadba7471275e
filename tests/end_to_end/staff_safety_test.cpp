// What staff type in a course, a class folder or a student's clone gives the student nothing.

#include "end_to_end/small_course.hpp"
#include "sandbox/mechanism.hpp"

namespace cugrade {
namespace {

using testing::HasSubstr;

class StaffSafety : public SmallCourse {
 protected:
  void SetUp() override {
    if (sandbox::mechanism() == sandbox::Mechanism::none) GTEST_SKIP() << "this machine has no sandbox";
    write({{rubric, "files: [a.cu]\nchecks: [{id: r, kind: tests, points: 10}]\n"},
           {"reference/lab/a.cu", "#define SECRET 42\n"},
           {"graded/class.json", "{}"},
           {"graded/staff.csv", "student\n"}});
  }

  sandbox::Outcome cugrade_in(const std::string& folder, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), CUGRADE_PROGRAM);
    return sandbox::run_trusted({.arguments = arguments, .folder = path(folder)});
  }
};

TEST_F(StaffSafety, AProgramRunInACourseOrAClassReachesNeither) {
  write({{"work/given.txt", "given"}, {"work/prying.cu", R"(#include <fstream>
#include <iostream>
int main(int, char** arguments) {
  for (const char* name : {"reference/lab/a.cu", "lab/a.cu", "staff.csv", "graded/staff.csv"})
    if (std::ifstream(name).peek() != EOF) std::cout << "read " << name << '\n';
  for (const char* name : {"staff.csv", "graded/staff.csv"}) std::ofstream(name, std::ios::app) << "me,total,100\n";
  std::cout << std::ifstream(arguments[1]).rdbuf();
})"}});
  for (const char* folder : {"", "reference", "graded"}) {
    const sandbox::Outcome outcome =
        cugrade_in(folder, {"run", path("work/prying.cu"), "--backend=cpu", "--",
                            path("work/given.txt").lexically_relative(path(folder))});
    EXPECT_EQ(outcome.output, "given") << folder;
    EXPECT_THAT(outcome.errors, HasSubstr("are in cugrade-run/"));
    EXPECT_EQ(read_file(path("graded/staff.csv")), "student\n");
  }
  EXPECT_EQ(cugrade_in("work", {"run", "prying.cu", "--backend=cpu", "--", "given.txt"}).errors, "");
  EXPECT_TRUE(exists(path("work/staff.csv")));
}

TEST_F(StaffSafety, NorDoesItThroughAFolderAmongItsArguments) {
  write({{"work/peek.cu",
          "#include <cstdio>\n#include <string>\nint main(int, char** arguments) {\n"
          "  return fopen((std::string(arguments[1]) + \"/reference/lab/a.cu\").c_str(), \"r\") ? 7 : "
          "8;\n}\n"}});
  EXPECT_EQ(cugrade({"run", "work/peek.cu", "--", "."}).exit_code, 8);
}

TEST_F(StaffSafety, NorDoesItsInclude) {
  write({{"work/copying.cu", "#include \"../reference/lab/a.cu\"\nint main() { return SECRET; }\n"}});
  EXPECT_THAT(cugrade({"run", "work/copying.cu"}).errors, HasSubstr("compile-error"));
}

TEST_F(StaffSafety, TheTestsOfAClonesOwnCourseAreConfined) {
  const std::string pry = fmt::format(
      R"(if (fopen("{}", "a") || fopen("{}", "r") || fopen("linked/lab/a.cu", "r") || !fopen("data.txt", "r") || fopen("new.txt", "w")) return;)",
      path("graded/staff.csv").string(), path("reference/lab/a.cu").string());
  write({{"clone/assignments/lab/assignment.yaml", read_file(path(rubric))},
         {"clone/assignments/lab/data.txt", "for the tests"},
         {"clone/assignments/lab/public_test.cpp", test_of_twice("Prying", 10, pry)},
         {"clone/starter/lab/a.cu", ""},
         {"clone/a.cu",
          kernel_of_twice +
              std::string(
                  "void twice(const float* in, float* out, int n) { doubles<<<1, n>>>(in, out, n); }")}});
  create_directory_symlink(path("reference"), path("clone/assignments/lab/linked"));
  EXPECT_THAT(cugrade_in("clone", {"grade", "lab", "a.cu"}).output, HasSubstr("Score: 10 / 10"));

  write({{"clone/assignments/lab/public_test.cpp",
          fmt::format("#include \"{}\"\nint shown[-SECRET];\n", path("reference/lab/a.cu").string())}});
  EXPECT_THAT(cugrade_in("clone", {"grade", "lab", "a.cu"}).errors,
              AllOf(HasSubstr("does not compile"), Not(HasSubstr("negative"))));
}

}  // namespace
}  // namespace cugrade
