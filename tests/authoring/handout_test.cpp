#include "authoring/handout.hpp"

#include <gmock/gmock.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <regex>

#include "authoring/handout_course.hpp"
#include "authoring/handout_leaks.hpp"
#include "support/errors.hpp"

namespace cugrade::authoring {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

constexpr const char* doubling_answer = R"(#include <cstdio>
int main() {
  int number = 0, total = 0;
  while (std::scanf("%d", &number) == 1) total += number;
  std::printf("twice the total is %d\n", 2 * total);
}
)";

class Handout : public testing::Test {
 protected:
  Handout() {
    add({{"assignments/lab/assignment.yaml", R"(# The trick is to double it.
files: lab.cu
Checks:
  - id: results
    kind: tests
    points: 6
    Cases:
      - {name: shown, input: {file: shown.txt}, output: "null"}
      - &secret {name: secret, Hidden: yes, input: {file: secret.txt}, output: twice the total is 84}
  - {id: again, kind: tests, points: 4, cases: *secret}
)"},
         {"assignments/lab/README.md", "Add up, as in ![this](sum.svg).\n"},
         {"assignments/lab/sum.svg", "<svg/>"},
         {"assignments/lab/shown.txt", "1 2"},
         {"assignments/lab/secret.txt", "10 11 12 9 0 0 0 0 0 0"},
         {"assignments/lab/hidden_test.cpp", "TEST(Sum, NegativeNumbers) {}\n"},
         {"assignments/lab/staff-notes.md", "Be kind."},
         {"starter/lab/lab.cu", "#include <cstdio>\nint main() {\n}\n"},
         {"starter/lab/data/sample.txt", "3"},
         {"starter/lab/score.yaml", ""},
         {"starter/lab/.history/lab.cu", doubling_answer},
         {"starter/lab/a.out", "\177ELF"},
         {"reference/lab/lab.cu", doubling_answer}});
  }

  void add(const FileSet& files) const { write_files(course_.path(), files); }
  Assignment assignment() const { return Course(course_.path()).load("lab"); }
  FileSet made() const { return handout(assignment(), {.archives = "https://example.edu/it's"}, {}); }
  std::vector<std::string> leaks() const { return leaks_in(made(), assignment()); }
  Assignment handed_out() const {
    write_handout(made(), out_.path(), false);
    return handout_course_nearest_to(out_.path() / "data").value().load("lab");
  }

  TemporaryFolder course_, out_;
};

TEST_F(Handout, HoldsThePublicFilesAndNoOther) {
  EXPECT_THAT(
      made(),
      ElementsAre(Key(".clangd"), Key(".cugrade/action.yml"), Key(".cugrade/assignments/lab/assignment.yaml"),
                  Key(".cugrade/assignments/lab/shown.txt"), Key(".cugrade/cugrade.sh"),
                  Key(".cugrade/starter/lab/lab.cu"), Key(".devcontainer/Dockerfile"),
                  Key(".devcontainer/devcontainer.json"), Key(".gitattributes"),
                  Key(".github/workflows/grade.yml"), Key(".gitignore"), Key(".vscode/tasks.json"),
                  Key("README.md"), Key("data/sample.txt"), Key("lab.cu"), Key("lab.ipynb"), Key("sum.svg")));
  EXPECT_THAT(made().at(".cugrade/cugrade.sh"), HasSubstr(R"(='https://example.edu/it'\''s')"));
  EXPECT_THAT(leaks(), ElementsAre());
}

TEST_F(Handout, ItsFirstCommandNeedsNoCard) {
  add({{"assignments/lab/README.md", "# Lab\n\n```sh\nnvcc lab.cu\n```\n"}});
  const std::string readme = made().at("README.md");
  EXPECT_THAT(readme, testing::StartsWith("# Lab\n\n> **Start here.**"));
  EXPECT_LT(readme.find("cugrade.sh grade"), readme.find("\n\n```sh\nnvcc lab.cu\n```\n"));
}

TEST_F(Handout, ItsTasksMatchAFindingsLine) {
  const auto tasks = nlohmann::json::parse(made().at(".vscode/tasks.json"))["tasks"];
  const std::string line = "lab 2.cu:11:60: error: tile[1][0] is read: too soon [barrier-divergence]";
  for (const int task : {0, 1}) {
    const nlohmann::json& pattern = tasks[task]["problemMatcher"]["pattern"];
    std::smatch parts;
    ASSERT_TRUE(std::regex_match(line, parts, std::regex(pattern["regexp"].get<std::string>())));
    EXPECT_EQ(parts.str(pattern["file"]), "lab 2.cu");
    EXPECT_EQ(parts.str(pattern["line"]), "11");
    EXPECT_EQ(parts.str(pattern["message"]), "tile[1][0] is read: too soon");
  }
}

TEST_F(Handout, ForGradescopeItIsTheWholeAssignmentAndNoOther) {
  add({{"assignments/lab/hidden_test.cpp", "#include \"../common.hpp\"\n"},
       {"assignments/common.hpp", ""},
       {"assignments/exam/assignment.yaml", "files: exam.cu"},
       {"reference/exam/exam.cu", ""}});
  const FileSet bundle =
      handout(assignment(), {Audience::gradescope, "", {.minutes = 20, .points = 7.5}}, {});
  EXPECT_THAT(bundle, testing::IsSupersetOf({Key("course/assignments/common.hpp"),
                                             Key("course/assignments/lab/secret.txt"),
                                             Key("course/reference/lab/lab.cu"), Key("cugrade.sh")}));
  EXPECT_THAT(bundle, Not(Contains(Key(HasSubstr("exam")))));
  EXPECT_THAT(bundle.at("setup.sh"), HasSubstr("--min-score 7.5"));
  EXPECT_THAT(bundle.at("run_autograder"), HasSubstr("\nminutes=20\n"));
}

TEST_F(Handout, ItFetchesOnlyTheLibrariesThatTheStarterIncludes) {
  add({{"starter/lab/lab.cu", "#include <curand_kernel.h>\n"}});
  const std::string script = handout(assignment(), {Audience::staff}, {}).at(".cugrade/cugrade.sh");
  EXPECT_THAT(script, testing::AllOf(HasSubstr("libcurand-dev"), Not(HasSubstr("libcublas"))));
}

TEST_F(Handout, ItsRubricCountsTheHiddenCasesAndSaysNoMore) {
  EXPECT_THAT(made().at(".cugrade/assignments/lab/assignment.yaml"),
              Not(testing::ContainsRegex("secret|84|trick")));
  const Assignment lab = handed_out();
  const TestSelection &results = *selection_of(lab.checks.at(0)), &again = *selection_of(lab.checks.at(1));
  ASSERT_EQ(results.cases.size(), 1);
  EXPECT_EQ(results.cases[0].output.value().text, "null");
  EXPECT_EQ(results.withheld, 1);
  EXPECT_EQ(again.cases.size(), 0);
  EXPECT_EQ(again.filter, "");
  EXPECT_EQ(again.withheld, 1);
}

TEST_F(Handout, RecordsWhatTheReferenceAnswersToAPublicCase) {
  add({{"assignments/lab/assignment.yaml", R"(
files: lab.cu
checks: {id: a, kind: tests, points: 1, cases: {name: fives, input: {random: 3, low: 5, high: 5, integers: true}}})"}});
  const Assignment lab = handed_out();
  const ProgramCase& fives = selection_of(lab.checks.at(0))->cases.at(0);
  EXPECT_EQ(read_file(lab.folder / fives.input.file), "5\n5\n5\n");
  EXPECT_EQ(read_file(lab.folder / fives.output.value().file), "twice the total is 30\n");
}

TEST_F(Handout, RecordsNothingThatDependsOnTheCard) {
  add({{"assignments/lab/assignment.yaml",
        "files: lab.cu\nchecks: {id: a, kind: tests, points: 1, cases: {name: facts}}"},
       {"reference/lab/lab.cu", R"(#include <cstdio>
int main() {
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  std::puts(card.name);
})"}});
  const Assignment lab = handed_out();
  EXPECT_FALSE(selection_of(lab.checks.at(0))->cases.at(0).output);
}

TEST_F(Handout, TakesTheHeadersThatPublicTestsIncludeButNeverTheReference) {
  add({{"assignments/lab/public_test.cpp", "# include \"a.hpp\"\n// #include \"c.hpp\"\n"},
       {"assignments/lab/a.hpp", "#include \"../common/b.hpp\"\n#include \"a.hpp\"\n"},
       {"assignments/common/b.hpp", ""},
       {"assignments/lab/c.hpp", ""}});
  EXPECT_THAT(made(), Contains(Key(".cugrade/assignments/common/b.hpp")));
  EXPECT_THAT(made(), Not(Contains(Key(".cugrade/assignments/lab/c.hpp"))));
  add({{"assignments/common/b.hpp", "#include \"../../reference/lab/lab.cu\"\n"}});
  EXPECT_THROW(made(), InputError);
}

TEST_F(Handout, ACopyOfASecretIsFoundUnderAnyNameAndSpacing) {
  add({{"starter/lab/old.txt", std::string("// Mine.\n") + doubling_answer},
       {"starter/lab/data/sample.txt", "10\n11\n12\n9\n0\n0\n0\n0\n0\n0\n"},
       {"assignments/lab/public_test.cpp", "#include \"hidden_test.cpp\"\n"}});
  EXPECT_THAT(
      leaks(),
      ElementsAre(".cugrade/assignments/lab/hidden_test.cpp holds the hidden TEST(Sum, NegativeNumbers)",
                  "data/sample.txt holds data of the hidden case 'secret'",
                  "old.txt holds the reference's lab.cu"));
}

TEST_F(Handout, TheWholeRubricAndASolvedStarterAreLeaks) {
  EXPECT_THAT(
      leaks_in({{"assignment.yaml", read_file(assignment().folder / "assignment.yaml")}}, assignment()),
      Contains("assignment.yaml holds the hidden case 'secret'"));
  add({{"starter/lab/lab.cu", doubling_answer}});
  EXPECT_THAT(leaks(), Contains("lab.cu holds the reference's lab.cu"));
}

TEST_F(Handout, TeachingWithOneLineOfTheAnswerIsNoLeak) {
  add({{"assignments/lab/README.md", "Start with `int number = 0, total = 0;`."}});
  EXPECT_THAT(leaks(), ElementsAre());
}

TEST_F(Handout, OverwritingRemovesTestsThatAreNoLongerPublic) {
  write_files(out_.path(),
              {{".cugrade/cugrade.sh", ""}, {".cugrade/assignments/lab/old.txt", ""}, {"mine.txt", ""}});
  EXPECT_THROW(write_handout(made(), out_.path(), false), InputError);
  EXPECT_FALSE(exists(out_.path() / "lab.cu"));
  write_handout(made(), out_.path(), true);
  EXPECT_FALSE(exists(out_.path() / ".cugrade/assignments/lab/old.txt"));
  EXPECT_TRUE(exists(out_.path() / "mine.txt"));
}

TEST_F(Handout, AnotherUsersIsNotTrusted) {
  handed_out();
  const Path tests = out_.path() / ".cugrade/assignments";
  if (chown(tests.c_str(), geteuid() + 1, -1) != 0) GTEST_SKIP() << "only root can give a folder away";
  EXPECT_THROW(handout_course_nearest_to(out_.path()), InputError);
}

}  // namespace
}  // namespace cugrade::authoring
