#include "classroom/roster/staff_sheet.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace cugrade {
namespace {

class StaffSheetTest : public testing::Test {
 protected:
  StaffSheet read(const std::string& text) const {
    write_files(folder_.path(), {{"staff.csv", text}});
    return load_staff_sheet(folder_.path() / "staff.csv", Directory(students_),
                            {{"tests", "tests", 90}, {"style", "manual", 10}}, settings_)
        .students;
  }

  void expect_refused(const std::string& text, const std::string& reason) const {
    EXPECT_THAT([&] { read(text); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(reason)));
  }

  const TemporaryFolder folder_;
  const std::vector<Student> students_ = {{.id = "ann", .name = "Ann Roe"}, {.id = "bob"}};
  const CourseSettings settings_ = read_course_settings(
      Field::parse("time_zone: America/Detroit\nassignments: {lab: {due: 2027-03-13}}", "course.yaml"), "lab",
      {});
};

TEST_F(StaffSheetTest, GathersAStudentsRows) {
  const StaffSheet sheet = read(
      "Student;Check;Points;Adjustment;Partner;Reason;Remarks\n"
      "Ann Roe;Style;7,5;;bob;tidy\nANN;;;\u22122;;copied a line\nann;;;+1;;found a "
      "typo\nbob;total;excused\n");
  const StaffDecisions& ann = sheet.at("ann");
  EXPECT_EQ(ann.checks.at("style").points, 7.5);
  EXPECT_EQ(ann.adjustments.at(0).points, -2);
  EXPECT_EQ(ann.adjustments.at(1).points, 1);
  EXPECT_THAT(ann.partners, testing::ElementsAre("bob"));
  EXPECT_TRUE(sheet.at("bob").excused);
  EXPECT_THAT(read(empty_staff_sheet()), testing::IsEmpty());
}

TEST_F(StaffSheetTest, AnExtensionInDaysKeepsTheHourWhenTheClocksChange) {
  const StaffSheet sheet = read("student,extension\nann,2 days\nbob,2027-03-15\n");
  EXPECT_EQ(settings_.calendar.show(sheet.at("ann").due.value()), "2027-03-15 23:59:59 -04:00");
  EXPECT_EQ(sheet.at("ann").due, sheet.at("bob").due);
}

TEST_F(StaffSheetTest, AReasonWithAPlaceIsAComment) {
  const StaffSheet sheet = read("student,file,line,reason,note\nann,a.cu,18.0,Why?,ask her\n");
  EXPECT_EQ(sheet.at("ann").comments.at(0).text, "Why?");
  EXPECT_EQ(sheet.at("ann").comments.at(0).where, (SourceLine{"a.cu", 18}));
  EXPECT_EQ(sheet.at("ann").notes.at(0).text, "ask her");
  expect_refused("student,line,reason\nann,8-11,Why?\n", "'line' must be one line's number");
  expect_refused("student,line,comment\nann,8,Why?\n", "write the comment under 'reason'");
}

TEST_F(StaffSheetTest, ARowForACauseCannotBeMisspeltOrPastedTwice) {
  expect_refused("student,reason\n@rase,Why?\n", "did you mean '@race'?");
  expect_refused("student,check,points\n@race,tests,5\n", "takes only 'adjustment'");
  expect_refused("student,adjustment,reason\n@race,2,Hard\n@race,2,Hard\n",
                 "staff.csv:3: a row above already");
}

TEST_F(StaffSheetTest, NoDecisionIsDroppedOrGuessed) {
  expect_refused("student,adjusment\nann,5\n", "staff.csv:1: the column 'adjusment' is unknown");
  expect_refused("student,extension,\nann,,5\n", "staff.csv:2: '5' stands under no heading");
  expect_refused("student,partner\nann,bbo\n",
                 "staff.csv:2: the class has no student 'bbo'; did you mean 'bob'?");
  expect_refused("student,points\nann,5\n", "points need a 'check': tests, style or total");
  expect_refused("student,check,points\nann,style,11\n", "'style' is worth 0 to 10 points, not 11");
  expect_refused("student,check,points\nann,style,5\nann,style,6\n",
                 "staff.csv:3: a row above already gives");
  expect_refused("student,check,points\n,style,5\n", "this row names no student");
  expect_refused("student,check,points\nann,style,5%\n", "'points' must be a number");
  expect_refused("student,check,points\nann,style,\"1,000\"\n", "'points' must be a number");
  expect_refused("student,check,points\nann,style,nan\n", "'points' must be a number");
  expect_refused("student,check,points,reason\nann,total,,Copied\n",
                 "staff.csv:2: this row gives a reason for 'total' but no 'points'");
  expect_refused("student,adjustment,reason\nann,,No README\n", "gives a reason but decides nothing");
  expect_refused("student,adjustment\nann,5\n", "an adjustment needs a 'reason'");
  expect_refused("student,extension\nann,2025-03-15\n", "ends before the assignment is due");
  expect_refused("student,extension\nann,2\n", "a span such as '2 days', not '2'");
}

}  // namespace
}  // namespace cugrade
