#include <fmt/core.h>

#include "classroom/example_class.hpp"
#include "support/errors.hpp"

namespace cugrade::classroom {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Collecting : public ExampleClass {
 protected:
  void upload(const std::string& time, const std::string& file, const std::string& content) const {
    write({{fmt::format("in/11-900 - Ann Roe - {}/{}", time, file), content}});
  }

  void use_repositories() {
    write({{"urls.csv", fmt::format("username,repository\nann,file://{}\n", path("server/ann").string())}});
    request_.submissions = path("urls.csv");
  }
};

TEST_F(Collecting, TheCourseSaysWhichResubmissionCounts) {
  upload("Jan 30, 2027 905 PM", "a.cu", "50");
  upload("Feb 3, 2027 1159 PM", "a.cu", "70");
  upload("Feb 4, 2027 1200 AM", "a.cu", "100");
  for (const auto& [rule, grade] : Grades{{"latest", "90"}, {"latest-on-time", "70"}, {"first", "50"}}) {
    set_course("resubmission: " + rule);
    run();
    EXPECT_EQ(grades().at("ann"), grade) << rule;
  }
}

TEST_F(Collecting, AnExtensionThatChangesWhichWorkCountsHoldsTheOldGradeBack) {
  set_course("resubmission: latest-on-time");
  upload("Feb 3, 2027 905 PM", "a.cu", "70");
  upload("Feb 4, 2027 905 PM", "a.cu", "100");
  run();
  set_staff("student,extension\nann,1 day\n");
  EXPECT_THAT(reason_for("ann"), HasSubstr("not graded yet"));
  request_.submissions.clear();
  run();
  EXPECT_EQ(grades().at("ann"), "100");
}

TEST_F(Collecting, ALaterReportOrTheSameFileAgainCostsNothing) {
  upload("Feb 3, 2027 905 PM", "a.cu", "70");
  upload("Feb 5, 2027 905 PM", "report.pdf", "%PDF");
  upload("Feb 6, 2027 905 PM", "a.cu", "70");
  upload("Feb 7, 2027 905 PM", "a.cu", "starter");
  run();
  EXPECT_EQ(grades().at("ann"), "70");
}

TEST_F(Collecting, AnUploadMayReplaceOneFileOfSeveral) {
  write({{"course/starter/lab/b.cu", "starter"},
         {"course/assignments/lab/assignment.yaml",
          "files: [a.cu, b.cu]\nchecks: [{id: tests, kind: tests, points: 100}]"}});
  upload("Feb 1, 2027 905 PM", "a.cu", "50");
  upload("Feb 1, 2027 905 PM", "b.cu", "helper");
  upload("Feb 2, 2027 905 PM", "a.cu", "70");
  run();
  EXPECT_EQ(grades().at("ann"), "70");
  EXPECT_EQ(read_file(path("out/sources/ann/b.cu")), "helper");
}

TEST_F(Collecting, DownloadsAddUpInAnyOrderUntilForgotten) {
  write({{"new/11-900 - Ann Roe - Feb 3, 2027 905 PM/a.cu", "70"},
         {"in/12-900 - Bob Poe - Feb 1, 2027 905 PM/a.cu", "80"}});
  upload("Feb 1, 2027 905 PM", "a.cu", "50");
  for (const char* download : {"new", "in"}) {
    request_.submissions = path(download);
    run();
  }
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "80"}, {"cyd", "missing"}}));
  request_.forget_earlier = true;
  run();
  EXPECT_EQ(grades().at("ann"), "50");
}

TEST_F(Collecting, LateOnCanvasWaitsForItsTime) {
  set_clock("2027-02-10 12:00");
  write({{"in/roeann_LATE_881_70413_a.cu", "100"}, {"in/poebob_882_70414_a.cu", "80"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "held"}, {"bob", "80"}, {"cyd", "missing"}}));
  set_staff("student,submitted\nann,2027-02-05 08:00\n");
  EXPECT_EQ(grades().at("ann"), "80");
}

TEST_F(Collecting, ATimeThatStaffGaveDoesNotPassToNewerWork) {
  const auto give_time = [&](const std::string& time, int day_saved) {
    using namespace std::chrono;
    set_staff("student,submitted\nann," + time);
    last_write_time(path("out/staff.csv"),
                    file_clock::from_sys(sys_seconds(sys_days(2027y / February / day_saved))));
  };
  set_clock("2027-02-05 12:00");
  write({{"in/roeann_LATE_881_70413_a.cu", "50"}});
  run();
  give_time("2027-02-04 08:00", 6);
  EXPECT_EQ(grades().at("ann"), "45");
  set_clock("2027-02-10 12:00");
  write({{"in/roeann_LATE_881_70500_a-1.cu", "100"}});
  run();
  EXPECT_EQ(grades().at("ann"), "held");
  give_time("2027-02-08 08:00", 11);
  EXPECT_EQ(grades().at("ann"), "50");
}

TEST_F(Collecting, ALateResubmissionOnCanvasMayBeWithinAnExtension) {
  set_course("resubmission: latest-on-time");
  set_clock("2027-02-10 12:00");
  write({{"in/roeann_881_70413_a.cu", "70"}});
  run();
  remove_all(path("in"));
  write({{"in/roeann_LATE_881_70500_a-1.cu", "100"}});
  for (const auto& [decisions, grade] :
       Grades{{",", "70"}, {"2 days,", "held"}, {"2 days,2027-02-05", "100"}, {"2 days,2027-02-07", "70"}}) {
    set_staff("student,extension,submitted\nann," + decisions);
    run();
    EXPECT_EQ(grades().at("ann"), grade) << decisions;
  }
}

TEST_F(Collecting, CollectingLateMakesNobodyLate) {
  set_clock("2027-02-10 12:00");
  write({{"in/ann/a.cu", "70"}});
  commit("in/bob", {{"a.cu", "80"}}, "2027-02-03 23:59");
  commit("in/bob", {{"README.md", "thanks"}}, "2027-02-09 10:00");
  commit("in/cyd", {{"a.cu", "100"}}, "2027-02-05 10:00");
  run();
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "80"}, {"cyd", "80"}}));
  EXPECT_THAT(gradebook(), HasSubstr("70,0,0,0,,unknown"));
  EXPECT_THAT(gradebook(), HasSubstr("100,20,0,2,2027-02-05 10:00:00 -05:00,commit"));
}

TEST_F(Collecting, FindsTheLastCommitOnTime) {
  set_course("resubmission: latest-on-time");
  set_clock("2027-02-10 12:00");
  commit("in/ann", {{"a.cu", "70"}}, "2027-02-03 10:00");
  commit("in/ann", {{"a.cu", "100"}}, "2027-02-05 10:00");
  run();
  EXPECT_EQ(grades().at("ann"), "70");
}

TEST_F(Collecting, WhatWeSawInTimeIsOnTimeWhateverItsDate) {
  commit("in/ann", {{"a.cu", "70"}}, "2027-03-01 10:00");
  run();
  set_clock("2027-02-10 12:00");
  run();
  EXPECT_EQ(grades().at("ann"), "70");
  EXPECT_THAT(gradebook(), HasSubstr("2027-02-03 12:00:00 -05:00,collected"));
}

TEST_F(Collecting, ABackdatedCommitIsLateIfWeFetchedWithoutIt) {
  use_repositories();
  commit("server/ann", {{"a.cu", "70"}}, "2027-02-01 10:00");
  set_clock("2027-02-05 00:30");
  run();
  commit("server/ann", {{"a.cu", "100"}}, "2027-02-02 10:00");
  set_clock("2027-02-10 12:00");
  run();
  EXPECT_EQ(grades().at("ann"), "80");
  EXPECT_THAT(gradebook(), HasSubstr("2027-02-05 00:30:00 -05:00,collected"));
}

TEST_F(Collecting, ACloneThatChangedAfterTheDeadlineIsShownToStaff) {
  set_clock("2027-02-05 00:30");
  commit("in/ann", {{"a.cu", "70"}}, "2027-02-01 10:00");
  run();
  commit("in/ann", {{"a.cu", "100"}}, "2027-02-02 10:00");
  run();
  EXPECT_EQ(grades().at("ann"), "100");
  EXPECT_THAT(read_file(path("out/report.html")), HasSubstr("changed after the deadline"));
}

TEST_F(Collecting, ARepositoryThatCannotBeFetchedIsNeverAZero) {
  set_course("missing: zero");
  use_repositories();
  run();
  EXPECT_THAT(reason_for("ann"), HasSubstr("not collected"));
  commit("server/ann", {{"a.cu", "70"}}, "2027-02-01 10:00");
  run();
  EXPECT_EQ(grades().at("ann"), "70");
}

TEST_F(Collecting, RefusesTheWrongFolders) {
  write({{"in/a.cu", "70"}, {"out/thesis.tex", ""}});
  EXPECT_THAT([&] { run(); }, ThrowsMessage<InputError>(HasSubstr("holds other files")));
  remove_all(path("out"));
  EXPECT_THAT([&] { run(); }, ThrowsMessage<InputError>(HasSubstr("as one submission does")));
}

}  // namespace
}  // namespace cugrade::classroom
