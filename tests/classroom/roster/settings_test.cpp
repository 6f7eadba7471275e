#include "classroom/roster/settings.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace cugrade {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

CourseSettings settings_from(const std::string& text) {
  return read_course_settings(Field::parse(text, "course.yaml"), "lab", {"lab", "other"});
}

Calendar detroit() { return settings_from("time_zone: America/Detroit").calendar; }

TEST(Calendar, ADeadlineLastsToTheEndOfWhatItNames) {
  const Calendar calendar = detroit();
  for (const char* text :
       {"2027-02-03", "2027-02-03 23:59", "2027-02-03T23:59:59", "2027/2/3 11:59 PM", "2027-02-03 11:59pm",
        "Feb 3, 2027 11:59 PM", "3 February 2027 23:59", "3.2.2027 23:59", "2027-02-04T04:59Z",
        "2027-02-04 10:29:59.000+05:30", "2027-02-03 20:59 -0800", "2027-02-04 04:59 UTC"}) {
    EXPECT_EQ(calendar.show(calendar.read_deadline(text)), "2027-02-03 23:59:59 -05:00") << text;
  }
  EXPECT_EQ(calendar.show(calendar.read_moment("2027-07-03 12:05 AM")), "2027-07-03 00:05:00 -04:00");
  EXPECT_EQ(calendar.show(calendar.read_moment("2027-07-03 12:05 PM")), "2027-07-03 12:05:00 -04:00");
}

TEST(Calendar, NeverGuessesBetweenDayAndMonth) {
  Calendar calendar = detroit();
  EXPECT_THAT([&] { calendar.read_deadline("2/3/2027 23:59"); },
              ThrowsMessage<InputError>(HasSubstr("date_order")));
  EXPECT_EQ(calendar.read_deadline("2/13/2027"), calendar.read_deadline("13/2/27"));
  calendar.set_date_order(DateOrder::day_month);
  EXPECT_EQ(calendar.read_deadline("2/3/2027 23:59"), calendar.read_deadline("2027-03-02"));
}

TEST(Calendar, RefusesWhatIsNoDate) {
  for (const char* text : {"2027-02-30", "2027-02-03 24:30", "2027-02-03 17:00 EST", "2027-02-03 13:00 PM",
                           "46421.5", "Friday", "27-02-03"}) {
    EXPECT_THAT([&] { detroit().read_deadline(text); }, ThrowsMessage<InputError>(HasSubstr("is not a date")))
        << text;
  }
}

TEST(Calendar, TheHourThatHappensTwiceFavoursTheStudent) {
  const Calendar calendar = detroit();
  EXPECT_EQ(calendar.show(calendar.read_deadline("2027-11-07 01:30")), "2027-11-07 01:30:59 -05:00");
  EXPECT_EQ(calendar.show(calendar.read_moment("2027-11-07 01:30")), "2027-11-07 01:30:00 -04:00");
}

TEST(CourseSettings, AnAssignmentChangesOnlyWhatItNames) {
  const CourseSettings settings = settings_from(
      "missing: zero\nlate: {percent_per_day: 10, grace_minutes: 5}\n"
      "assignments:\n  lab: {late: {percent_per_day: 20}, out_of: 20, due: 2027-02-03T12:00:00Z}\n  other: "
      "{missing: blank}\n");
  EXPECT_EQ(settings.missing, MissingWork::zero);
  EXPECT_EQ(settings.late.percent_per_day, 20);
  EXPECT_EQ(settings.late.grace_minutes, 5);
  EXPECT_EQ(settings.out_of, 20);
  EXPECT_EQ(settings.due, Moment(std::chrono::seconds(1'801'656'000)));
}

TEST(CourseSettings, PointsAtMistakes) {
  const auto expect_refused = [](const std::string& text, const std::string& message) {
    EXPECT_THAT([&] { settings_from(text); }, ThrowsMessage<InputError>(HasSubstr(message)));
  };
  expect_refused("assignments:\n  lab:\n    due: 2027-02-03\n",
                 "course.yaml:3: '2027-02-03' needs a time zone");
  expect_refused("assignments:\n  lba: {}\n", "did you mean 'lab'?");
  expect_refused("time_zone: Eastern\n", "course.yaml:1: this machine knows no time zone 'Eastern'");
  expect_refused("slurm: {options: ['-p gpu']}\n", "one sbatch option per item");
  expect_refused("slurm: {students_per_task: 0}\n", "must be above 0");
  expect_refused("format: 2\n", "reads format 1, not 2");
}

}  // namespace
}  // namespace cugrade
