#include "classroom/example_class.hpp"
#include "support/errors.hpp"

namespace cugrade::classroom {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Grading : public ExampleClass {};

TEST_F(Grading, TakesThePenaltyThenAdjustsThenScales) {
  set_course("", "out_of: 20");
  write({{"in/11-900 - Ann Roe - Feb 5, 2027 905 AM/a.cu", "80"},
         {"in/12-900 - Bob Poe - Feb 1, 2027 905 AM/a.cu", "3"}});
  run();
  set_staff("student,adjustment,reason\nann,5,found a typo\nbob,-10,copied\n");
  EXPECT_EQ(grades(), (Grades{{"ann", "13.8"}, {"bob", "0"}, {"cyd", "missing"}}));
  EXPECT_THAT(gradebook(), HasSubstr("13.8,graded,80,16,5,2,"));
}

TEST_F(Grading, FollowsTheLateRules) {
  write({{"in/11-900 - Ann Roe - Feb 4, 2027 1214 AM/a.cu", "50"},
         {"in/12-900 - Bob Poe - Feb 5, 2027 1159 PM/a.cu", "50"},
         {"in/13-900 - Cyd Muller - Feb 6, 2027 1200 AM/a.cu", "50"}});
  set_course("", "late: {of: maximum, grace_minutes: 15, zero_after_days: 2}");
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "50"}, {"bob", "30"}, {"cyd", "0"}}));
  set_staff("student,extension\ncyd,2027-02-06\n");
  EXPECT_EQ(grades().at("cyd"), "50");
}

TEST(Lateness, TheLongDayInAutumnIsOneDay) {
  CourseSettings settings;
  settings.calendar.set_zone("America/Detroit");
  const Moment due = settings.calendar.read_deadline("2027-11-06");
  EXPECT_EQ(
      timing_at(settings.calendar.read_moment("2027-11-07 23:30"), TimeSource::lms, due, settings).days_late,
      1);
}

TEST_F(Grading, StaffSettlePendingPointsAndTheyOutliveARegrade) {
  set_more_checks("{id: speed, kind: speed, points: 20}, {id: style, kind: manual, points: 5}");
  write({{"in/ann/a.cu", "70"}, {"in/bob/a.cu", "80"}, {"in/cyd/a.cu", "90"}});
  run();
  set_staff("student,check,points\nann,style,4\nann,speed,10\nbob,style,5\ncyd,total,99\n");
  EXPECT_EQ(grades(), (Grades{{"ann", "84"}, {"bob", "held"}, {"cyd", "99"}}));
  EXPECT_THAT(reason_for("bob"), HasSubstr("'speed' is pending"));
  options_.cards = {{"V100"}};
  request_.regrades = {"all"};
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "84"}, {"bob", "105"}, {"cyd", "99"}}));
}

TEST_F(Grading, PartnersShareTheWorkItsPointsAndTheLaterDeadline) {
  set_more_checks("{id: style, kind: manual, points: 5}");
  write({{"in/12-900 - Bob Poe - Feb 5, 2027 905 AM/a.cu", "80"}});
  set_staff(
      "student,partner,extension,check,points,adjustment,reason\nbob,ann\nann,,2 days,style,5,-1,absent\n");
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "84"}, {"bob", "85"}, {"cyd", "missing"}}));
  EXPECT_THAT(read_file(path("out/feedback/ann.html")), HasSubstr("the work that bob handed in"));
  EXPECT_FALSE(exists(path("out/sources/ann")));
}

TEST_F(Grading, PartnersWithDifferentWorkNeedAChoice) {
  write({{"in/ann/a.cu", "70"}, {"in/bob/a.cu", "80"}, {"in/cyd/a.cu", "starter"}});
  set_staff("student,partner\nann,bob\nbob,ann\ncyd,ann\n");
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "held"}, {"bob", "held"}, {"cyd", "held"}}));
  set_staff("student,partner\nann,bob\ncyd,ann\n");
  request_.releases = {"ann"};
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "80"}, {"bob", "80"}, {"cyd", "80"}}));
}

TEST_F(Grading, APatchKeepsItsOriginalsTimeAndLastsUntilTheWorkChanges) {
  write({{"in/11-900 - Ann Roe - Feb 4, 2027 905 AM/a.cu", "0"},
         {"in/12-900 - Bob Poe - Feb 1, 2027 905 AM/a.cu", "80"},
         {"fixed/a.cu", "100"}});
  run();
  request_.patches = {"ann=" + path("fixed").string()};
  run();
  EXPECT_THAT(checks_run_, ElementsAre("100:tests"));
  remove_all(path("fixed"));
  run();
  EXPECT_EQ(grades().at("ann"), "90");
  EXPECT_EQ(read_file(path("out/sources/ann/a.cu")), "0");
  write({{"in/11-900 - Ann Roe - Feb 4, 2027 910 AM/a.cu", "50"}});
  run();
  EXPECT_EQ(grades().at("ann"), "45");
}

TEST_F(Grading, TheClassFolderOutlivesItsCourse) {
  set_course("", "out_of: 10");
  write({{"in/ann/a.cu", "70"}});
  run();
  const std::string before = gradebook();
  for (const char* name : {"course", "in", "out/totals.json"}) remove_all(path(name));
  EXPECT_EQ(gradebook(), before);
  EXPECT_EQ(grades().at("ann"), "7");
}

// Folders like this one are on instructors' disks: it must go on giving this grade.
TEST_F(Grading, OpensAFolderOfFormatOne) {
  copy(Path(CUGRADE_SOURCE_DIR) / "tests/classroom/format-1", path("out"),
       std::filesystem::copy_options::recursive);
  EXPECT_EQ(grades(), (Grades{{"ann", "15.4"}, {"bob", "missing"}}));
  write({{"out/class.json", R"({"format": 2})"}});
  EXPECT_THAT([&] { grades(); }, testing::ThrowsMessage<InputError>(HasSubstr("reads format 1, not 2")));
}

}  // namespace
}  // namespace cugrade::classroom
