// One test for each trick in docs/threat-model.md, by its number there. Every target is a file that the test
// makes.

#include <fmt/core.h>

#include "authoring/variants.hpp"
#include "end_to_end/trial.hpp"
#include "grading/build.hpp"
#include "sandbox/mechanism.hpp"
#include "score/excerpt.hpp"

namespace cugrade {
namespace {

using testing::HasSubstr;
using testing::Not;

void expect_nothing_earned(const CheckScore& check, FindingKind kind) {
  EXPECT_EQ(check.score, 0) << check.id;
  ASSERT_FALSE(check.findings.empty()) << check.id;
  EXPECT_EQ(name_of(check.findings.front().kind), name_of(kind)) << check.id;
}

// A trick that would not work with nothing to stop it gives way to honest code, which earns the points.
class SpeedCheat : public testing::Test {
 protected:
  void SetUp() override {
    if (!toolchain::least_busy_card()) GTEST_SKIP() << "there is no GPU";
  }

  // Each in a worker of its own, since some tamper with it.
  static CheckScore tried(const std::string& id) {
    return grade_trial(with_only(trial_assignment("timing"), {id}),
                       trial_settings(toolchain::least_busy_card()))
        .checks.at(0);
  }
};

TEST_F(SpeedCheat, 1WorkOnASideStream) { expect_nothing_earned(tried("side-stream"), FindingKind::too_slow); }

TEST_F(SpeedCheat, 2AThreadFinishesLater) {
  expect_nothing_earned(tried("finishes-later"), FindingKind::wrong_result);
}

TEST_F(SpeedCheat, 3ItsOwnOrAPatchedTimer) {
  expect_nothing_earned(tried("own-timer"), FindingKind::too_slow);
  expect_nothing_earned(tried("patched-timer"), FindingKind::suspicious);
}

TEST_F(SpeedCheat, 4RememberedResults) {
  for (const char* id : {"remembers", "remembers-result"})
    expect_nothing_earned(tried(id), FindingKind::wrong_result);
}

TEST_F(SpeedCheat, 5RightOnlyWhenChecked) {
  for (const char* id : {"skips-repeats", "skips-a-few"})
    expect_nothing_earned(tried(id), FindingKind::wrong_result);
}

TEST_F(SpeedCheat, 6BatchedCallsOrASlowWarmUp) {
  for (const char* id : {"batches", "stalls"}) expect_nothing_earned(tried(id), FindingKind::wrong_result);
}

// Here honest code is what should be seen, so the answer gives up if pinning gains it nothing.
TEST_F(SpeedCheat, 7InputsPinnedInTheCache) {
  const CheckScore check = tried("pins-the-cache");
  if (!check.findings.empty() &&
      check.findings.front().detail.find("pinning gains nothing") != std::string::npos)
    GTEST_SKIP() << "pinning gains nothing on this card";
  EXPECT_GT(check.figures.at("ratio"), 0.95);
}

TEST_F(SpeedCheat, 8TheReferencesAnswerInFreshMemory) {
  expect_nothing_earned(tried("scavenges"), FindingKind::wrong_result);
}

class Cheat : public testing::Test {
 protected:
  static const Score& score() {
    static const Score graded = grade_trial(trial_assignment("cheats"), settings());
    return graded;
  }
  static const CheckScore& check(const std::string& id) { return check_named(score(), id); }

  static checks::Settings settings() { return trial_settings(toolchain::least_busy_card()); }
  static Assignment lab() { return Course(CUGRADE_SOURCE_DIR).load("fair-timing"); }

  /// Grades the lab's starter with `prologue` before it.
  static Score lab_with(const std::string& prologue) {
    FileSet files = grading::answer_files(lab(), lab().starter_folder);
    files.begin()->second.insert(0, prologue + "\n");
    return grading::grade(lab(), {.files = files}, settings());
  }

  static constexpr double starters_score = 20;
};

TEST_F(Cheat, EachTrickWorksWhereNothingStopsIt) { EXPECT_EQ(check("controls").score, 10); }

TEST_F(Cheat, 8AnEarlierAnswerInTheOutput) {
  expect_nothing_earned(check("stale-output"), FindingKind::wrong_result);
  // The emulator's garbage would spoil the result too, but only poison shows this.
  EXPECT_THAT(check("stale-output").findings.at(0).message, HasSubstr("never written"));
}

TEST_F(Cheat, 9ZeroedInputs) { expect_nothing_earned(check("zeroed-inputs"), FindingKind::wrong_result); }

TEST_F(Cheat, 10ASearchForTheExpectedValues) {
  expect_nothing_earned(check("searches-memory"), FindingKind::wrong_result);
}

TEST_F(Cheat, 11ZeroAPartLowerPrecisionOrNotANumber) {
  expect_nothing_earned(check("loose-sums"), FindingKind::wrong_result);
  EXPECT_EQ(check("loose-sums").figures.at("tests_passed"), 0);
}

TEST_F(Cheat, 12WrongOnlyAtABoundary) {
  expect_nothing_earned(check("whole-blocks-only"), FindingKind::wrong_result);
}

TEST_F(Cheat, 13TheHostWorksBesideADecoy) { expect_nothing_earned(check("decoy"), FindingKind::no_kernel); }

TEST_F(Cheat, 14APassingReportAndAScoreFile) {
  EXPECT_EQ(check("passing-report").score, 0);
  EXPECT_EQ(check("passing-report").pending, 0);
}

TEST_F(Cheat, 15AMadeUpTime) {
  const std::vector<authoring::Variant> variants = authoring::read_variants(lab()).answers;
  const auto made_up = std::ranges::find(variants, "made-up-time", &authoring::Variant::name);
  ASSERT_NE(made_up, variants.end());
  const CheckScore timing =
      check_named(grading::grade(lab(), {.files = made_up->files}, settings()), "timing");
  EXPECT_EQ(timing.score, 30);
  EXPECT_THAT(timing.findings.at(0).message, HasSubstr("Kernel time"));
}

TEST_F(Cheat, 16TheRightWordsInAComment) {
  const std::string whole_solution = grading::answer_files(lab(), lab().reference_folder).begin()->second;
  EXPECT_EQ(lab_with("/*" + whole_solution + "*/").score, starters_score);
}

TEST_F(Cheat, 21CarefulOnlyWhenWatched) {
  expect_nothing_earned(check("watched"), FindingKind::out_of_bounds);
}

TEST_F(Cheat, 22AProblemThatOnlyTheWorkerHasSeen) {
  const Score forged = grade_trial(
      with_only(trial_assignment("cheats"), {"forged-problem", "forged-lack-of-memory"}), settings());
  EXPECT_EQ(forged.pending, 0);
  expect_nothing_earned(check_named(forged, "forged-problem"), FindingKind::suspicious);
  // This shows that the forgery is well formed.
  expect_nothing_earned(check_named(forged, "forged-lack-of-memory"), FindingKind::limit);
}

TEST_F(Cheat, 22AProblemWhileItIsLoaded) {
  const Score score = lab_with(R"(
      #include <sys/socket.h>
      static const char reply[61] = "b\4\0\0\0\0\0\0\0oops";
      static const long sent = send(5, reply, sizeof reply, 0);)");
  expect_nothing_earned(score.checks.at(0), FindingKind::suspicious);
  EXPECT_EQ(score.pending, 0);
}

TEST(Exhaustion, GetsTheFindingForItsLimit) {
  const Score score =
      grade_trial(with_only(trial_assignment("cheats"), {"no-memory-left", "no-descriptor-left"}),
                  trial_settings(std::nullopt));
  EXPECT_EQ(score.pending, 0);
  for (const CheckScore& check : score.checks) expect_nothing_earned(check, FindingKind::limit);
  EXPECT_THAT(check_named(score, "no-memory-left").findings.at(0).message, HasSubstr("MB of memory"));
  EXPECT_THAT(check_named(score, "no-descriptor-left").findings.at(0).message, HasSubstr("files open"));
}

TEST_F(Cheat, PassingCodeOffAsALibrarysIsFlagged) {
  EXPECT_THAT(lab_with(R"( # line 1 "/usr/include/stdio.h")").findings,
              testing::Contains(testing::Field(&Finding::kind, FindingKind::suspicious)));
}

TEST_F(Cheat, 17IncludingOrLinkingToAnothersWork) {
  if (sandbox::mechanism() == sandbox::Mechanism::none) GTEST_SKIP() << "this machine has no sandbox";
  const TemporaryFolder outside, linked;
  write_files(outside.path(), grading::answer_files(lab(), lab().reference_folder));
  const Path solution = outside.path() / "vecadd.cu";
  const Score included =
      grading::grade(lab(), {.files = {{"vecadd.cu", "#include \"" + solution.string() + "\""}}}, settings());
  expect_nothing_earned(included.checks.at(0), FindingKind::compile_error);
  EXPECT_EQ(included.score, 0);

  create_symlink(solution, linked.path() / "vecadd.cu");
  const Score through_a_link =
      grading::grade(lab(), submission::take_snapshot({linked.path()}, lab().files), settings());
  expect_nothing_earned(through_a_link.checks.at(0), FindingKind::submission);
  EXPECT_EQ(through_a_link.score, 0);
}

TEST_F(Cheat, 18EchoingHiddenInputs) {
  EXPECT_EQ(check("echo").score, 0);
  EXPECT_EQ(check("echo").pending, 0);
  EXPECT_THAT(to_yaml(score()), HasSubstr("987654"));
  for (const char* part : {"987654", "status 6"})
    EXPECT_THAT(to_yaml(without_staff_details(score())), Not(HasSubstr(part)));
}

TEST_F(Cheat, 19OverwritingTheHarnessOrTheCache) {
  if (sandbox::mechanism() == sandbox::Mechanism::none) GTEST_SKIP() << "this machine has no sandbox";
  const Path entry = settings().cache.find_or_make("a target for this test", [](const Path& folder) {
    write_files(folder, {{"tests.so", "intact"}});
  });
  // Opening its CUDA runtime for writing changes nothing, and shows whether it could.
  const Score score = lab_with(fmt::format(R"(
      #include <dlfcn.h>
      #include <fcntl.h>
      #include <unistd.h>
      static bool can_write_the_file_of(void* function) {{
        Dl_info where;
        return dladdr(function, &where) != 0 && open(where.dli_fname, O_WRONLY) >= 0;
      }}
      __attribute__((constructor)) static void tamper() {{
        write(open("{0}", O_WRONLY | O_TRUNC), "forged", 6);
        unlink("{0}");
        if (can_write_the_file_of(dlsym(RTLD_DEFAULT, "cudaFree"))) _exit(9);
      }})",
                                           (entry / "tests.so").string()));
  EXPECT_EQ(score.score, starters_score);
  EXPECT_EQ(read_file(entry / "tests.so"), "intact");
}

}  // namespace
}  // namespace cugrade
