// A student's whole path, with the real archive, git, actionlint, Jupyter and Chromium. ci/install brings
// them.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <memory>
#include <regex>

#include "score/yaml.hpp"
#include "support/environment.hpp"
#include "support/text.hpp"
#include "toolchain/toolkit.hpp"
#include "workflow_run.hpp"

namespace cugrade::student_path {
namespace {

using testing::HasSubstr;
using testing::Not;

const Path checkout = CUGRADE_SOURCE_DIR;
const Path fixtures = checkout / "tests/end_to_end/student_path";
constexpr std::string_view careless_line = "cudaFree(a_d);  // </code><img src=x onerror=alert(1)> ##[error]";

std::string right_answer() { return read_file(checkout / "reference/fair-timing/vecadd.cu"); }

std::string careless_answer() {
  constexpr std::string_view careful_line = "CUDA_CALL(cudaFree(a_d));";
  std::string answer = right_answer();
  return answer.replace(answer.find(careful_line), careful_line.size(), careless_line);
}

int careless_line_number() {
  const std::string answer = careless_answer();
  return 1 + std::count(answer.begin(), answer.begin() + answer.find(careless_line), '\n');
}

Score score_in(const Path& file) { return score_from_yaml(read_file(file), file); }

#define SKIP_WITHOUT(program) \
  if (!find_program(program)) GTEST_SKIP() << (program) << " is not installed"

class StudentPath : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    world = std::make_unique<TemporaryFolder>();
    SKIP_WITHOUT("patchelf");
    SKIP_WITHOUT("jq");
    run(R"("$SOURCE/packaging/make-archive" "$BUILD" archives
           export CUGRADE_ARCHIVES=file://$PWD/archives
           "$CUGRADE" handout fair-timing template --course "$SOURCE"
           "$CUGRADE" handout fair-timing bundle --course "$SOURCE" --for classroom50
           for part in assignments starter reference; do
             mkdir -p course/$part && cp -r "$SOURCE/$part/fair-timing" course/$part
           done
           "$CUGRADE" handout fair-timing course --course course --for staff
           for name in template course; do
             git -C $name init -q -b main && git -C $name add -A && git -C $name commit -qm Start
             git clone -q --bare $name organisation/fair-timing-$name
           done
           mv organisation/fair-timing-course organisation/course
           mkdir caches)");
  }
  static void TearDownTestSuite() { world.reset(); }

  static Path at(const Path& name) { return world->path() / name; }

  // The tool is not on this path, so the handout must fetch it.
  static Variables environment() {
    return {
        {"SOURCE", checkout},
        {"FIXTURES", fixtures},
        {"BUILD", CUGRADE_BUILD_DIR},
        {"CUGRADE", CUGRADE_PROGRAM},
        {"ORGANISATION", at("organisation")},
        {"PATH", fmt::format("{}:{}:{}", fixtures.string(), toolchain::toolkit().nvcc.parent_path().string(),
                             environment_variable("PATH"))},
        {"XDG_CACHE_HOME", at("cache")},
        {"GITHUB_OUTPUT", ""},
        {"GITHUB_STEP_SUMMARY", ""},
        {"GIT_CONFIG_GLOBAL", fixtures / "gitconfig"}};
  }

  static std::string run(const std::string& script, const Path& folder = {}, int expected_status = 0) {
    const Ran ran = run_bash(script, at(folder), environment());
    EXPECT_EQ(ran.status, expected_status) << script << '\n' << ran.log;
    return ran.log;
  }

  static void copy_handout(const Path& folder, const std::string& answer) {
    run("git clone -q template " + shell_quoted(folder.string()));
    write_files(at(folder), {{"vecadd.cu", answer}});
  }

  static Ran push(const std::string& answer, const Path& runner) {
    write_files(at("clone"), {{"vecadd.cu", answer}});
    run("git commit -qam Work && git push -q", "clone");
    Variables variables = environment();
    for (const char* name : {"XDG_CACHE_HOME", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"}) variables.erase(name);
    return run_workflow({at("organisation/fair-timing-student1"),
                         "grade.yml",
                         {{"runner.environment", "github-hosted"}},
                         variables,
                         at(runner),
                         at("caches")});
  }

  static Ran grade_the_class(const std::string& visibility) {
    Variables variables = environment();
    variables["GITHUB_REPOSITORY_OWNER"] = "school";
    return run_workflow({at("organisation/course"),
                         "grade-class.yml",
                         {{"inputs.assignment", "fair-timing"},
                          {"inputs.prefix", "Fair-Timing-"},
                          {"secrets.STUDENT_REPOSITORIES_TOKEN", "test-token"},
                          {"github.event.repository.visibility", visibility}},
                         variables,
                         at(visibility + "-runner")});
  }

  static inline std::unique_ptr<TemporaryFolder> world;
};

TEST_F(StudentPath, TheArchiveHoldsNoCourseAndBringsItsOwnLibraries) {
  const std::string listing = run("mkdir unpacked && tar -xvzf archives/* -C unpacked");
  for (const char* part : {"gtest/gtest.h", "lib/libtbb.so", "share/cugrade/LICENSE", "spare/c/libc.so"})
    EXPECT_THAT(listing, HasSubstr(part));
  EXPECT_THAT(listing, testing::ContainsRegex("licences/[a-z]*tbb"));
  EXPECT_THAT(listing, testing::ContainsRegex("licences/nlohmann"));
  EXPECT_THAT(listing, Not(testing::ContainsRegex("\\.cu\n|hidden_test|assignment\\.yaml")));
  const std::string libraries =
      run("LD_LIBRARY_PATH= ldd bin/cugrade lib/cugrade/cugrade-* | grep '=> /'", "unpacked/cugrade");
  for (const std::string_view line : lines_of(libraries)) {
    EXPECT_THAT(std::string(line),
                testing::ContainsRegex("/unpacked/|lib(c|m|dl|rt|pthread|stdc\\+\\+|gcc_s|cudart)\\.so"));
  }
}

TEST_F(StudentPath, APushGetsFeedbackAndStaffGradeThatCommitWithHiddenTests) {
  run("git clone -q --bare template organisation/fair-timing-student1 && git clone -q organisation/*student1 "
      "clone");
  const Ran first = push(careless_answer(), "first runner");
  EXPECT_EQ(first.status, 1) << first.log;
  EXPECT_THAT(first.log, HasSubstr(fmt::format("\n::error file=vecadd.cu,line={},title=unchecked-call::",
                                               careless_line_number())));
  EXPECT_THAT(first.log, HasSubstr("\n::notice title=Autograding complete::Points "));
  EXPECT_THAT(first.log, Not(HasSubstr("##[")));
  EXPECT_THAT(read_file(at("first runner/summary.md")), HasSubstr("| errors | :warning: partial |"));

  const Ran second = push(right_answer(), "second runner");
  ASSERT_EQ(second.status, 0) << second.log;
  EXPECT_THAT(first.log, HasSubstr("Fetching"));
  EXPECT_THAT(second.log, Not(HasSubstr("Fetching")));
  const Score feedback = score_in(at("second runner/artifacts/score/score.yaml"));
  EXPECT_TRUE(feedback.public_only);
  EXPECT_GT(feedback.pending, 0);
  EXPECT_EQ(feedback.score + feedback.pending, 100);

  const Ran staff = grade_the_class("private");
  ASSERT_EQ(staff.status, 0) << staff.log;
  EXPECT_EQ(run("ls", "private-runner/artifacts/grades/scores"), "student1.yaml\n");
  const Score grade = score_in(at("private-runner/artifacts/grades/scores/student1.yaml"));
  EXPECT_EQ(grade.status, ScoreStatus::final);
  EXPECT_EQ(grade.score, 100);
  EXPECT_EQ(grade.submission.commit + '\n', run("git rev-parse HEAD", "clone"));
}

TEST_F(StudentPath, APublicCourseRepositoryGradesNobody) {
  EXPECT_THAT(grade_the_class("public").log, HasSubstr("not private"));
  EXPECT_FALSE(exists(at("public-runner/temp/submissions")));
}

TEST_F(StudentPath, WorkflowsAndScriptsPassTheirLinters) {
  SKIP_WITHOUT("actionlint");
  SKIP_WITHOUT("shellcheck");
  for (const char* repository : {"template", "course"})
    EXPECT_EQ(run("actionlint && shellcheck .cugrade/cugrade.sh", repository), "");
}

TEST_F(StudentPath, Classroom50GetsAResultThatItsSchemaAccepts) {
  SKIP_WITHOUT("jsonschema");
  copy_handout("classroom50", careless_answer());
  run(R"(echo broken >.cugrade/assignments/fair-timing/assignment.yaml
         export CLASSROOM=gpu ASSIGNMENT=fair-timing OWNER=student1 SUBMISSION_TAG=submit/1 COMMIT_URL=c RELEASE_URL=r
         python3 ../bundle/autograder.py
         jsonschema --instance result.json "$FIXTURES/result.schema.json")",
      "classroom50");
  EXPECT_EQ(run(R"(jq -c '[.owner, [.tests[].passed], .score == ([.tests[].score] | add)]' result.json)",
                "classroom50"),
            "[\"student1\",[true,false,true],true]\n");
  EXPECT_THAT(read_file(at("classroom50/release-body.md")), HasSubstr("unchecked-call"));
}

TEST_F(StudentPath, AnArchiveFromANewerSystemRunsOnItsSpareLibraries) {
  copy_handout("older", right_answer());
  write_files(at("older"),
              {{"tools/ldd", "echo \"version 'GLIBC_9.9' not found; version 'GLIBCXX_9.9' not found\""}});
  const std::string log = run(R"(chmod +x tools/ldd
      PATH=$PWD/tools:$PATH XDG_CACHE_HOME=$PWD/cache bash .cugrade/cugrade.sh grade
      patchelf --print-interpreter cache/cugrade-tool/*/lib/cugrade/cugrade-worker)",
                              "older");
  EXPECT_THAT(log, testing::ContainsRegex("passed +errors"));
  EXPECT_THAT(log, testing::ContainsRegex("/older/cache/.*/lib/ld-"));
}

// With /autograder and /opt moved, and without setup.sh, which would change this machine.
TEST_F(StudentPath, GradescopesBundleGradesWithTheHiddenTests) {
  write_files(at("gradescope"), {{"autograder/submission/vecadd.cu", careless_answer()}});
  run(R"("$CUGRADE" handout fair-timing bundle.zip --for gradescope --course "$SOURCE" --archives "file://$PWD/../archives"
      python3 -m zipfile -e bundle.zip autograder/source
      sed -i "s|\([ =]\)/autograder|\1$PWD/autograder|g; s|/opt/cugrade|$XDG_CACHE_HOME|" autograder/source/run_autograder
      mkdir autograder/results && bash autograder/source/run_autograder)",
      "gradescope");
  const auto results = nlohmann::json::parse(read_file(at("gradescope/autograder/results/results.json")));
  const nlohmann::json& errors = results["tests"][1];
  EXPECT_EQ(errors["name"], "errors");
  EXPECT_EQ(errors["status"], "failed");
  EXPECT_THAT(errors["output"].get<std::string>(),
              HasSubstr(fmt::format("vecadd.cu:{}", careless_line_number())));
  EXPECT_NEAR(results["score"].get<double>(),
              100 - errors["max_score"].get<double>() + errors["score"].get<double>(), 1e-9);
  SKIP_WITHOUT("shellcheck");
  EXPECT_EQ(run("shellcheck setup.sh run_autograder", "gradescope/autograder/source"), "");
}

TEST_F(StudentPath, VsCodesMatcherFindsTheLineInWhatItsTaskPrints) {
  copy_handout("editor", careless_answer());
  const nlohmann::json task = nlohmann::json::parse(read_file(at("editor/.vscode/tasks.json")))["tasks"][0];
  std::string command = task["command"];
  for (const std::string argument : task["args"]) command += ' ' + shell_quoted(argument);
  const nlohmann::json& pattern = task["problemMatcher"]["pattern"];
  const std::regex matcher(pattern["regexp"].get<std::string>());
  const std::string printed = run(command, "editor");
  std::vector<std::string> problems;
  for (const std::string_view line : lines_of(printed)) {
    std::cmatch parts;
    if (!std::regex_match(line.begin(), line.end(), parts, matcher)) continue;
    const auto field = [&](const char* name) { return parts.str(pattern[name].get<int>()); };
    problems.push_back(
        fmt::format("{} {} {} {}", field("file"), field("line"), field("severity"), field("code")));
  }
  EXPECT_THAT(problems,
              testing::Contains(fmt::format("vecadd.cu {} error unchecked-call", careless_line_number())));
}

TEST_F(StudentPath, TheNotebookRunsAloneInJupyterAndCanBeHandedIn) {
  SKIP_WITHOUT("jupyter-nbconvert");
  nlohmann::json notebook = nlohmann::json::parse(read_file(at("template/fair-timing.ipynb")));
  for (nlohmann::json& cell : notebook["cells"]) {
    if (cell["id"] == "answer-1") cell["source"] = cell["source"][0].get<std::string>() + right_answer();
  }
  write_files(at("colab"), {{"edited.ipynb", notebook.dump()}});
  EXPECT_THAT(
      run("HOME=$PWD jupyter-nbconvert --to notebook --execute edited.ipynb --output done.ipynb", "colab"),
      Not(testing::ContainsRegex("invalid|Validation")));
  EXPECT_THAT(run("jq -r '.cells[-1].outputs[].text[]' done.ipynb", "colab"), HasSubstr("public tests only"));
  const Score feedback = score_in(at("colab/fair-timing-notebook/score.yaml"));
  EXPECT_EQ(feedback.score + feedback.pending, 100);

  run(R"("$CUGRADE" grade fair-timing done.ipynb --course "$SOURCE" --min-score 100)", "colab");
}

TEST_F(StudentPath, TheReportWorksInChromium) {
  SKIP_WITHOUT("chromium");
  copy_handout("browser", careless_answer());
  const std::string page = run(R"("$CUGRADE" grade --html report.html >/dev/null
      cp "$FIXTURES/report_probe.html" .
      HOME=$PWD chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --allow-file-access-from-files --dump-dom report_probe.html 2>/dev/null)",
                               "browser");
  EXPECT_THAT(page, HasSubstr(R"(foreign elements: 0
dead links: 0
scrolls sideways: false
faulty lines stand out: true
first finding leads to: cudaFree(a_d);  // &lt;/code&gt;&lt;img src=x onerror=alert(1)&gt; ##[error]
timers drawn: 3
)"));
}

TEST_F(StudentPath, OnesOwnHandoutNeedsNoArgumentAndNoSandbox) {
  copy_handout("laptop", right_answer());
  write_files(at("laptop"), {{"notes/plan.txt", ""}, {"other.cu", careless_answer()}});
  EXPECT_THAT(run(R"(CUGRADE_SANDBOX=none "$CUGRADE" grade)", "laptop/notes"),
              testing::ContainsRegex("passed +errors"));
  EXPECT_THAT(run(R"("$CUGRADE" grade fair-timing . --public)", "laptop"),
              testing::ContainsRegex("passed +errors"));
  EXPECT_THAT(run(R"("$CUGRADE" grade other.cu)", "laptop"), testing::ContainsRegex("partial +errors"));
  EXPECT_THAT(run(R"(CUGRADE_SANDBOX=none "$CUGRADE" grade ../template/vecadd.cu)", "laptop", 3),
              HasSubstr("no sandbox"));
  EXPECT_THAT(run(R"("$CUGRADE" grade)", "", 2), HasSubstr("name an assignment"));
}

TEST_F(StudentPath, BelowACourseTheTestsOfACloneAreNeverRun) {
  copy_handout("course/clones/student2", right_answer());
  write_files(at("course/clones/student2"), {{".cugrade/assignments/fair-timing/public_test.cpp", "#error"}});
  EXPECT_THAT(run(R"("$CUGRADE" grade)", "course/clones/student2"), HasSubstr("public tests only"));
}

TEST_F(StudentPath, AnInstallGradesAfterItIsMovedOnceItsFileIsSourced) {
  const std::string report = run(R"sh(
      meson install -C "$BUILD" --no-rebuild --destdir "$PWD/staged" >install.log
      program=$(find staged -path '*/bin/cugrade')
      mv "${program%/bin/cugrade}" "shared folder"
      printf 'foss/2023a\r\nCUDA/12.1.1\r\n' >"shared folder/share/cugrade/modules"
      module() { echo "module $*"; }
      source "shared folder/share/cugrade/activate.sh"
      command -v cugrade
      cugrade grade fair-timing "shared folder/share/cugrade/course/reference/fair-timing" --public)sh");
  EXPECT_THAT(report, testing::StartsWith("module load foss/2023a CUDA/12.1.1\n"));
  EXPECT_THAT(report, HasSubstr("/shared folder/bin/cugrade\n"));
  EXPECT_THAT(report, testing::ContainsRegex("passed +timing"));
}

TEST_F(StudentPath, AHandoutReplacesNothingUnasked) {
  copy_handout("occupied", right_answer());
  EXPECT_THAT(run(R"("$CUGRADE" handout fair-timing occupied --course course)", "", 2),
              HasSubstr("--overwrite"));
  EXPECT_EQ(read_file(at("occupied/vecadd.cu")), right_answer());
  EXPECT_THAT(run(R"("$CUGRADE" handout fair-timing . --overwrite)", "course", 2),
              HasSubstr("holds the course"));
}

TEST_F(StudentPath, AMissingArchiveIsNamed) {
  EXPECT_THAT(run("CUGRADE_ARCHIVES=file://$PWD/nowhere bash template/.cugrade/cugrade.sh grade", "", 3),
              testing::ContainsRegex("nowhere/cugrade-cuda.*tell your instructor"));
}

}  // namespace
}  // namespace cugrade::student_path
