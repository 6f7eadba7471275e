#include "classroom/example_class.hpp"
#include "classroom/intake/zip.hpp"
#include "classroom/pages/class_summary.hpp"
#include "support/errors.hpp"

namespace cugrade::classroom {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

class Rendering : public ExampleClass {
 protected:
  Rendering() {
    set_course("", "grade_item: 'Lab 2, sums', out_of: 20");
    set_more_checks("{id: style, kind: manual, points: 100}");
    write({{"course/roster.csv",
            "username,name,student id,section\nann,\"Roe, "
            "Ann\",007,1\nbob,=Bob<script>,8,1\ncyd,Cyd,9,2\ndee,Dee,10,2\n"},
           {"in/11-900 - Ann Roe - Feb 4, 2027 905 AM/a.cu", "100"},
           {"in/12-900 - bob - Bob - Feb 1, 2027 905 AM - a.cu", "80"}});
    set_staff("student,check,points,reason,note\nann,style,75,tidy,watch her\ndee,total,excused\n");
    run();
  }
};

TEST_F(Rendering, D2l) {
  EXPECT_EQ(gradebook(Gradebook::d2l),
            "Username,\"Lab 2, sums Points Grade\",End-of-Line "
            "Indicator\r\nann,15.75,#\r\nbob,,#\r\ncyd,,#\r\ndee,,#\r\n");
}

TEST_F(Rendering, CanvasHasNoRowForAStudentWithNoGrade) {
  EXPECT_EQ(gradebook(Gradebook::canvas),
            "Student,ID,SIS User ID,SIS Login ID,Section,\"Lab 2, sums\"\r\nPoints Possible,,,,,20\r\n"
            "\"Roe, Ann\",,007,ann,1,15.75\r\nDee,,10,dee,2,EX\r\n");
}

TEST_F(Rendering, PlainCsvShowsNoPartOfAnOpenScore) {
  EXPECT_EQ(
      gradebook(Gradebook::csv),
      "student,name,username,email,number,section,\"Lab 2, sums\",status,raw_score,late_penalty,adjustment,"
      "days_late,submitted,time_source,check:tests,check:style,note\r\n"
      "ann,\"Roe, Ann\",ann,,007,1,15.75,graded,175,17.5,0,1,2027-02-04 09:05:00 -05:00,lms,100,75,"
      "Staff gave 75 of 100 for 'style': tidy. 1 day late: 17.5 points off.\r\n"
      "bob,'=Bob<script>,bob,,8,1,,held,,,,,2027-02-01 09:05:00 -05:00,lms,,,'style' is pending.\r\n"
      "cyd,Cyd,cyd,,9,2,,missing,,,,,,,,,\r\ndee,Dee,dee,,10,2,,excused,,,,,,,,,\r\n");
}

TEST_F(Rendering, AGradeThatTheLmsCouldNotPlaceStopsTheExport) {
  write({{"course/roster.csv", "github,name\nann,Ann Roe\ndee,Dee\n"}});
  run();
  EXPECT_THAT([&] { gradebook(Gradebook::d2l); },
              testing::ThrowsMessage<InputError>(HasSubstr("missing for ann;")));
}

TEST_F(Rendering, FeedbackMirrorsTheDownloadAndHidesWhatIsForStaff) {
  const FileSet files = read_zip(path("out/feedback.zip"));
  ASSERT_THAT(files, ElementsAre(Key("11-900 - Ann Roe - Feb 4, 2027 905 AM/feedback.html"),
                                 Key("12-900 - bob - Bob - Feb 1, 2027 905 AM - feedback.html")));
  const std::string ann = files.begin()->second, bob = files.rbegin()->second;
  EXPECT_EQ(ann, read_file(path("out/feedback/ann.html")));
  EXPECT_THAT(ann, testing::AllOf(HasSubstr("17.5 points off"), HasSubstr("15.75 / 20"),
                                  Not(HasSubstr("watch her"))));
  EXPECT_THAT(bob, testing::AllOf(HasSubstr("is wrong"), HasSubstr("not your final grade"),
                                  Not(HasSubstr("hidden input"))));
  EXPECT_THAT(read_file(folder().score_of("bob")), HasSubstr("hidden input"));
}

TEST_F(Rendering, TheReportCountsAndEscapes) {
  const std::string page = read_file(path("out/report.html"));
  EXPECT_THAT(page, HasSubstr(R"(tests</th><td class="number">50%)"));
  EXPECT_THAT(page, HasSubstr("<b>1 student</b>"));
  EXPECT_THAT(page, HasSubstr(R"(is pending.</td><td><a href="staff/bob.html">)"));
  EXPECT_THAT(page, testing::AllOf(Not(HasSubstr("<script>")), Not(HasSubstr("<b>sum"))));
}

TEST_F(Rendering, TheReportPointsAtIdenticalWorkUnlessItIsATeams) {
  write({{"in/cyd/a.cu", "80"}});
  run();
  EXPECT_THAT(read_file(path("out/report.html")), HasSubstr("identical"));
  set_staff("student,partner\ncyd,bob\n");
  run();
  EXPECT_THAT(read_file(path("out/report.html")), Not(HasSubstr("identical")));
}

TEST_F(Rendering, TheSummaryNamesEveryoneWithoutAGrade) {
  const Classroom classroom(folder());
  EXPECT_EQ(class_summary(classroom, standings_of(classroom, ScoreStore(classroom))),
            "No grade yet (1): 'style' is pending.\n    bob\nMissing (1), exported as blank:\n    cyd\nLate "
            "(1):\n    ann\n"
            "lab, 4 students: 1 graded, 1 held, 1 missing, 1 excused.\n");
}

TEST(ProgressText, ShowsTheTimeLeft) {
  EXPECT_EQ(progress_text("Grading", 50, 200, std::chrono::seconds(25)),
            "Grading [#####---------------] 50/200, about 1 min 15 s left");
  EXPECT_EQ(progress_text("Grading", 0, 0, {}), "Grading [--------------------] 0/0");
}

}  // namespace
}  // namespace cugrade::classroom
