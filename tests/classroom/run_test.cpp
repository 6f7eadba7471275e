#include <latch>
#include <set>

#include "classroom/example_class.hpp"
#include "classroom/pages/class_summary.hpp"
#include "score/yaml.hpp"

namespace cugrade::classroom {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class Resuming : public ExampleClass {
 protected:
  Resuming() { write({{"in/ann/a.cu", "70"}, {"in/bob/a.cu", "80"}}); }

  std::uint64_t seed_of(const std::string& student) const {
    return score_from_yaml(read_file(folder().score_of(student)), "").environment.seed;
  }
};

TEST_F(Resuming, DoesOnlyWhatChangedAndListsIt) {
  run();
  EXPECT_THAT(changes_, IsEmpty());
  write({{"course/assignments/lab/README.md", "clearer"}});
  set_course("missing: zero");
  run();
  EXPECT_THAT(checks_run_, IsEmpty());

  write({{"in/bob/a.cu", "95"}});
  run();
  EXPECT_THAT(checks_run_, ElementsAre("95:tests"));
  EXPECT_EQ(changes_summary(changes_), "Scores that changed (1):\n    bob: 80 -> 95 (tests 80 -> 95)\n");

  for (const char* file : {"course/assignments/lab/hidden_test.cpp", "course/reference/lab/a.cu"}) {
    write({{file, "new"}});
    run();
    EXPECT_THAT(checks_run_, ElementsAre("70:tests", "95:tests")) << file;
    EXPECT_THAT(changes_, IsEmpty());
  }
  request_.regrades = {"Ann Roe"};
  run();
  EXPECT_THAT(checks_run_, ElementsAre("70:tests"));
}

TEST_F(Resuming, ScoresOfTwoVersionsAreNeverMixed) {
  run();
  version_ = "2";
  run();
  EXPECT_THAT(checks_run_, IsEmpty());
  write({{"in/cyd/a.cu", "90"}});
  meddle_ = [](Score& score) { score.error = score.score == 70 ? "stopped" : ""; };
  run();
  EXPECT_THAT(checks_run_, ElementsAre("70:tests", "80:tests", "90:tests"));
  EXPECT_EQ(grades(), (Grades{{"ann", "held"}, {"bob", "80"}, {"cyd", "90"}}));
}

TEST_F(Resuming, ASeedIsAStudentsOwnAndStays) {
  run();
  const std::uint64_t seed = seed_of("ann");
  EXPECT_NE(seed, seed_of("bob"));
  write({{"in/ann/a.cu", "71"}});
  request_.forget_earlier = true;
  run();
  EXPECT_EQ(seed_of("ann"), seed);
  EXPECT_THAT(read_file(path("out/feedback/ann.html")), testing::Not(HasSubstr(std::to_string(seed))));
  EXPECT_EQ(status(path("out")).permissions(), std::filesystem::perms::owner_all);
  remove_all(path("out"));
  run();
  EXPECT_NE(seed_of("ann"), seed);
}

TEST_F(Resuming, AGpuRunsOnlyWhatNeedsIt) {
  set_more_checks(
      "{id: speed, kind: speed, points: 20}, {id: style, kind: manual, points: 0}, {id: demo, kind: manual, "
      "points: 5}");
  run();
  run();
  EXPECT_THAT(checks_run_, IsEmpty());
  set_more_checks("{id: speed, kind: speed, points: 20}");
  run();
  options_.cards = {{"V100"}};
  run();
  EXPECT_THAT(checks_run_, ElementsAre("70:speed", "80:speed"));
  options_.cards.clear();
  run();
  EXPECT_THAT(checks_run_, IsEmpty());
  EXPECT_EQ(grades().at("ann"), "90");
}

TEST_F(Resuming, ACheckRunsAgainIfItsPointsCannotSayWhetherANeedIsMet) {
  set_more_checks(
      "{id: gate, kind: tests, points: 0}, {id: speed, kind: speed, points: 20, needs: {gate: 0.5, tests: "
      "0.7}}");
  ignores_needs_ = true;
  meddle_ = [](Score& score) { score.checks[1].score = 0; };
  run();
  options_.cards = {{"V100"}};
  run();
  EXPECT_THAT(checks_run_, ElementsAre("70:tests", "70:gate", "70:speed", "80:gate", "80:speed"));
}

TEST_F(Resuming, WorkStaysWhenASecondDownloadOfTheSameNameLacksIt) {
  write({{"course/course.yaml", "{}"}, {"in/notes/a.cu", "starter"}});
  run();
  remove_all(path("in"));
  write({{"in/cyd/a.cu", "90"}, {"in/robert/a.cu", "80"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"cyd", "90"}, {"robert", "80"}}));
}

TEST_F(Resuming, AnEarlierDownloadUndoesNothingButAStudentMayGoBack) {
  write({{"late/bob/a.cu", "95"}});
  for (const char* download : {"in", "late", "in"}) {
    request_.submissions = path(download);
    run();
  }
  EXPECT_EQ(grades().at("bob"), "95");
  for (const char* points : {"75", "70"}) {
    write({{"in/ann/a.cu", points}});
    run();
    EXPECT_EQ(grades().at("ann"), points);
  }
}

TEST_F(Resuming, AFolderThatWasMergedIntoAnotherIsForgotten) {
  write({{"in/zzz/a.cu", "95"}});
  run();
  rename(path("in/zzz/a.cu"), path("in/bob/a.cu"));
  remove(path("in/zzz"));
  run();
  EXPECT_THAT(unmatched(), IsEmpty());
}

TEST_F(Resuming, AnUploadThatIsALinkIsHeld) {
  create_symlink(path("in/ann/a.cu"), path("in/3-9 - Cyd Müller - Feb 3, 2027 105 PM - a.cu"));
  run();
  EXPECT_EQ(grades().at("cyd"), "held");
}

TEST_F(Resuming, ATeamsWorkStaysWhenItsFolderGoes) {
  rename(path("in/bob"), path("in/group-3"));
  run();
  set_staff("student,submitted_as\nbob,group-3\ncyd,group-3\n");
  remove_all(path("in/group-3"));
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "80"}, {"cyd", "80"}}));
}

TEST_F(Resuming, ACourseThatCannotBeReadIsAsGoodAsGone) {
  run();
  // Root may read anything, but a loop of links fails for everyone.
  remove_all(path("course"));
  create_symlink("course", path("course"));
  EXPECT_EQ(grades().at("ann"), "70");
}

TEST_F(Resuming, ThePrivateFolderKeepsItsProjectsGroup) {
  using std::filesystem::perms;
  permissions(scratch_.path(), perms::owner_all | perms::group_all | perms::set_gid);
  run();
  EXPECT_EQ(status(path("out")).permissions(), perms::owner_all | perms::set_gid);
}

TEST_F(Resuming, SpeedFromTwoModelsOfCardIsNeverMixed) {
  set_more_checks("{id: speed, kind: speed, points: 20}");
  options_.cards = {{"V100"}};
  run();
  folder().forget_card_model();
  // A Slurm job is submitted for the work that is left before any task has claimed a model.
  EXPECT_EQ(grades().at("ann"), "held");
  folder().claim_card_model("H200");
  EXPECT_THAT(reason_for("ann"), HasSubstr("timed on V100"));
  options_.cards = {{"H200"}};
  run();
  EXPECT_THAT(checks_run_, ElementsAre("70:speed", "80:speed"));
}

TEST_F(Resuming, ALostCardLosesNothingAndExportsNothing) {
  set_more_checks("{id: speed, kind: speed, points: 20}");
  run();
  const std::string finished = read_file(folder().score_of("ann"));
  write({{"in/bob/a.cu", "81"}, {"in/cyd/a.cu", "90"}});
  options_.cards = {{"V100"}};
  meddle_ = [](Score& score) { score.error = "the card is gone"; };
  run();
  EXPECT_THAT(failures_, SizeIs(3));
  EXPECT_EQ(read_file(folder().score_of("ann")), finished);
  EXPECT_EQ(grades(), (Grades{{"ann", "held"}, {"bob", "held"}, {"cyd", "held"}}));
  EXPECT_EQ(reason_for("cyd"), "the grader failed: the card is gone");
  meddle_ = nullptr;
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "90"}, {"bob", "101"}, {"cyd", "110"}}));
}

TEST_F(Resuming, PointsThatLoadLeftPendingGetASecondTry) {
  meddle_ = [&](Score& score) {
    if (checks_run_.size() == 1) score.checks[0] = {"tests", "tests", CheckStatus::pending, 0, 100, 100};
  };
  run();
  EXPECT_THAT(checks_run_, ElementsAre("70:tests", "80:tests", "70:tests"));
  EXPECT_EQ(grades().at("ann"), "70");
}

TEST_F(Resuming, ADamagedScoreIsMadeAgain) {
  run();
  resize_file(folder().score_of("ann"), 100);
  EXPECT_EQ(grades().at("ann"), "held");
  run();
  EXPECT_THAT(checks_run_, ElementsAre("70:tests"));
}

TEST_F(Resuming, JobsThatRunTogetherGetDifferentCards) {
  std::latch both_running(2);
  std::mutex mutex;
  std::set<std::string> used;
  options_.cards = {{"V100", "GPU-a"}, {"V100", "GPU-b"}};
  options_.jobs = 2;
  options_.grade = [&, grade = options_.grade](const auto& assignment, const auto& snapshot,
                                               const auto& settings, const auto& settled) {
    both_running.arrive_and_wait();
    const std::lock_guard lock(mutex);
    used.insert(settings.card->uuid);
    return grade(assignment, snapshot, settings, settled);
  };
  run();
  EXPECT_THAT(used, ElementsAre("GPU-a", "GPU-b"));
}

TEST_F(Resuming, OthersAreBuiltWhileTheFirstIsGraded) {
  write({{"course/roster.csv", "username\nann\nbob\ncyd\ndee\neve\n"},
         {"in/cyd/a.cu", "81"},
         {"in/dee/a.cu", "82"},
         {"in/eve/a.cu", "83"}});
  std::latch others_built(4);
  std::vector<std::string> built;
  options_.jobs = 2;
  options_.build_ahead = [&](const auto& /*assignment*/, const auto& snapshot, const auto& /*settings*/) {
    built.push_back(snapshot.files.at("a.cu"));
    others_built.count_down();
  };
  meddle_ = [&](Score& /*score*/) { others_built.wait(); };
  run();
  EXPECT_THAT(built, ElementsAre("80", "81", "82", "83"));
  EXPECT_THAT(checks_run_, SizeIs(5));
}

TEST_F(Resuming, OneRunAtATimeHoldsTheFolder) {
  folder().create();
  Descriptor lock = folder().try_lock();
  EXPECT_TRUE(lock);
  EXPECT_FALSE(folder().try_lock());
  lock = {};
  EXPECT_TRUE(folder().try_lock());
}

}  // namespace
}  // namespace cugrade::classroom
