// Gradescope's, Moodle's and Blackboard's downloads, and the grades' way back.

#include <fmt/core.h>

#include "classroom/example_class.hpp"
#include "classroom/intake/zip.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::ThrowsMessage;

class Platforms : public ExampleClass {
 protected:
  std::string exported(Gradebook kind, const std::string& worksheet) const {
    write({{"sheet.csv", worksheet}});
    const Classroom classroom(folder());
    return for_gradebook(kind, classroom, standings_of(classroom, ScoreStore(classroom)), path("sheet.csv"));
  }

  void use_as_roster(const std::string& text) {
    write({{"own.csv", text}});
    request_.roster = path("own.csv");
  }
};

std::string gradescope_submission(int number, const std::string& members, const std::string& time) {
  return fmt::format("submission_{}:\n  :submitters: {}\n  :created_at: {}\n  :score: 2.0\n", number, members,
                     time);
}

TEST_F(Platforms, GradescopesGroupsShareOneGradeAndItsTimesHaveAZone) {
  write(
      {{"in/assignment_7_export/submission_1/a.cu", "70"},
       {"in/assignment_7_export/submission_2/a.cu", "100"},
       {"in/assignment_7_export/submission_metadata.yml",
        gradescope_submission(
            1,
            R"([{":name": Annie, ":email": ANN@school.example}, {":name": B, ":email": bob@school.example}])",
            "2027-02-04 04:59:11.861687000 Z") +
            "...\n" +
            gradescope_submission(2, R"([{":name": Cyd Müller, ":sid": , ":email": c@home.example}])",
                                  "2027-02-03 21:00:00.000000000 -08:00")}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "70"}, {"cyd", "90"}}));
  EXPECT_THAT(checks_run_, testing::UnorderedElementsAre("70:tests", "100:tests"));
}

TEST_F(Platforms, AStrangersAddressThatStartsWithAUsernameMatchesNobody) {
  use_as_roster("username,name\nann,Ann Roe\nbob,Bob Poe\n");
  write(
      {{"in/submission_1/a.cu", "70"},
       {"in/submission_2/a.cu", "100"},
       {"in/submission_metadata.yml",
        gradescope_submission(1, R"([{":name": A. Roe, ":email": ann@a.example}])", "2027-02-01 12:00:00 Z") +
            gradescope_submission(2, R"([{":name": Zed Quux, ":email": bob@b.example}])",
                                  "2027-02-01 12:00:00 Z")}});
  run();
  EXPECT_EQ(grades().at("ann"), "70");
  EXPECT_THAT(checks_run_, ElementsAre("70:tests"));
}

TEST_F(Platforms, GradescopesExportsAddUpAndAMissingFolderHoldsItsStudent) {
  const std::string ann = R"([{":name": Ann Roe, ":email": ann@school.example}])";
  write({{"new/submission_9/a.cu", "80"},
         {"new/submission_metadata.yml", gradescope_submission(9, ann, "2027-02-02 12:00:00 Z")},
         {"in/submission_1/a.cu", "50"},
         {"in/submission_metadata.yml",
          gradescope_submission(1, ann, "2027-02-01 12:00:00") +
              gradescope_submission(2, R"([{":name": Bob Poe}])", "2027-02-01 12:00:00 Z")}});
  for (const char* download : {"new", "in"}) {
    request_.submissions = path(download);
    run();
  }
  EXPECT_EQ(grades().at("ann"), "80");
  EXPECT_THAT(reason_for("bob"), HasSubstr("submission_2 is not in the download"));
}

TEST_F(Platforms, GradescopesMetadataCannotNameAnotherFolder) {
  write({{"in/submission_metadata.yml", "../course:\n  \":submitters\": []\n"}});
  EXPECT_THAT([&] { run(); },
              ThrowsMessage<InputError>(HasSubstr("submission_metadata.yml:1: ../course: this is not")));
}

TEST_F(Platforms, GradescopesEmptyMetadataIsRefused) {
  write({{"in/submission_metadata.yml", ""}, {"in/submission_1/a.cu", "50"}});
  EXPECT_THAT([&] { run(); }, ThrowsMessage<InputError>(HasSubstr("it lists no submission")));
}

TEST_F(Platforms, EachOfMoodlesLayoutsIsReadAndGetsItsFeedback) {
  write({{"in/Ann Roe_501_assignsubmission_file/a.cu", "70"},
         {"in/Ann Roe_501_assignsubmission_onlinetext/onlinetext.html", "Hello"},
         {"in/Group 2-Bob Poe_502_assignsubmission_file_/a.cu", "80"},
         {"in/cyd Cyd Müller_503_assignsubmission_file_a.cu", "90"},
         {"in/cyd Cyd Müller_503_assignsubmission_file_my_notes.txt", ""}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "80"}, {"cyd", "90"}}));
  EXPECT_THAT(read_zip(path("out/feedback.zip")),
              ElementsAre(Key("Ann Roe_501_assignsubmission_file/feedback.html"),
                          Key("Group 2-Bob Poe_502_assignsubmission_file_/feedback.html"),
                          Key("cyd Cyd Müller_503_assignsubmission_file_feedback.html")));
}

TEST_F(Platforms, AnEarlierDownloadFromMoodleUndoesNoResubmission) {
  write({{"in/Ann Roe_501_assignsubmission_file/a.cu", "50"},
         {"new/Ann Roe_501_assignsubmission_file/a.cu", "70"}});
  for (const char* download : {"in", "new", "in"}) {
    request_.submissions = path(download);
    run();
  }
  EXPECT_EQ(grades().at("ann"), "70");
}

constexpr const char* team_worksheet =
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Online text,Last modified (grade),Feedback comments\n"
    "Participant 12,Ann Roe,ann@school.example,Submitted,Rockets,,100.00,Yes,\"Thursday, 4 February 2027, "
    "9:05 AM\",=1+1,-,- Good\n"
    "Participant 13,Bob Poe,bob@school.example,Submitted,Rockets,,100.00,Yes,\"Thursday, 4 February 2027, "
    "9:05 AM\",,-,\n"
    "Participant 14,Cyd Low,cyd@school.example,No submission,Owls,,100.00,Yes,-,,-,\n";

TEST_F(Platforms, MoodlesWorksheetNamesTheTeamsAndTheirTimes) {
  use_as_roster(team_worksheet);
  set_clock("2027-02-06 12:00");
  // The group's number is Cyd's too.
  write({{"in/Rockets_14_assignsubmission_file/a.cu", "80"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "72"}, {"bob", "72"}, {"cyd", "missing"}}));
  const std::string filled = exported(Gradebook::moodle, team_worksheet);
  EXPECT_THAT(filled, HasSubstr("ann@school.example,Submitted,Rockets,72,100.00,Yes,\"Thursday, 4 February "
                                "2027, 9:05 AM\",'=1+1,-,- Good\r\n"));
  EXPECT_THAT(filled, HasSubstr("bob@school.example,Submitted,Rockets,72,"));
  EXPECT_THAT(filled, HasSubstr("Owls,,100.00"));
}

TEST_F(Platforms, AnEnglishWorksheetIsReadByItsHeadingsWhateverItsScale) {
  use_as_roster(
      "Username,identifier,Full name,ID number,Scale,grade,Last modified (grade),Last modified (submission)\n"
      "ann,Participant 12,Ann Roe,0042,\"Fail\nPass\",,-,\"Thursday, February 4, 2027, 9:05 AM\"\n");
  set_clock("2027-02-06 12:00");
  write({{"in/Participant_12_assignsubmission_file/a.cu", "80"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "72"}}));
  EXPECT_THAT(gradebook(Gradebook::csv), HasSubstr("ann,Ann Roe,ann,,0042,"));
  EXPECT_THAT([&] { gradebook(Gradebook::moodle); },
              ThrowsMessage<InputError>(HasSubstr("graded in points")));
}

TEST_F(Platforms, AnOldWorksheetDoesNotMakeAResubmissionPunctual) {
  const std::string punctual = replaced(team_worksheet, "Thursday, 4", "Tuesday, 2");
  use_as_roster(punctual);
  set_clock("2027-02-03 12:00");
  write({{"in/Rockets_14_assignsubmission_file/a.cu", "50"}});
  run();
  EXPECT_EQ(grades().at("ann"), "50");
  set_clock("2027-02-06 12:00");
  write({{"in/Rockets_14_assignsubmission_file/a.cu", "80"}});
  run();
  EXPECT_THAT(reason_for("ann"), HasSubstr("download the worksheet again"));
  use_as_roster(team_worksheet);
  run();
  EXPECT_EQ(grades().at("ann"), "72");
}

TEST_F(Platforms, ABlindWorksheetInAnotherLanguageIsFilledIn) {
  const std::string worksheet =
      "ID;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;Zuletzt geändert (Abgabe);Zuletzt "
      "geändert (Bewertung)\n"
      "Teilnehmer/in501;Abgegeben;100,00;100,00;Ja;Mittwoch, 3. Februar 2027, 21:05;Freitag, 5. Februar "
      "2027, 10:00\n"
      "Teilnehmer/in502;Abgegeben;100,00;100,00;Ja;Mittwoch, 3. Februar 2027, 21:05;-\n";
  write({{"course/course.yaml", ""},
         {"in/Teilnehmerin_502_assignsubmission_file/a.cu", "70"},
         {"in/Teilnehmerin_501_assignsubmission_file/a.cu", "80"}});
  run();
  const std::string filled = exported(Gradebook::moodle, worksheet);
  EXPECT_THAT(filled, HasSubstr("Teilnehmer/in501,Abgegeben,80,\"100,00\",Ja"));
  EXPECT_THAT(filled, HasSubstr("Teilnehmer/in502,Abgegeben,70,\"100,00\",Ja"));
  for (const auto& [wrong, complaint] :
       Grades{{replaced(worksheet, "in50", "in60"), "another assignment's"},
              {replaced(worksheet, "in502", "in602"), "has no row for these"},
              {replaced(worksheet, "100,00", "20"), "set `out_of: 20`"},
              {"username,name\nann,Ann Roe\n", "is not the grading worksheet"}}) {
    const std::string& text = wrong;
    EXPECT_THAT([&] { exported(Gradebook::moodle, text); }, ThrowsMessage<InputError>(HasSubstr(complaint)));
  }
}

TEST_F(Platforms, AGradeThatMoodleWouldSkipIsRefused) {
  write({{"in/Ann Roe_12_assignsubmission_file/a.cu", "100"}});
  run();
  set_staff("student,adjustment,reason\nann,5,Bonus\n");
  EXPECT_THAT([&] { exported(Gradebook::moodle, team_worksheet); },
              ThrowsMessage<InputError>(HasSubstr("would skip")));
}

TEST_F(Platforms, BlackboardsReceiptGivesAFileItsNameAndTheRosterAGroupItsMembers) {
  use_as_roster("username,group\nann,Team 1\nbob,Team 1\ncyd,\n");
  const std::string team = "Lab_Team 1_attempt_2027-02-03-21-05-11";
  write({{"in/" + team + "_1234.cu", "70"},
         {"in/" + team + "_5678.txt", "Notes"},
         {"in/" + team + ".txt",
          "Files:\r\tOriginal filename: C:\\lab\\a.cu\r\n\tFilename: " + team + "_1234.cu\r\n"},
         {"in/Lab_cyd_attempt_2027-02-03-21-05-11_a.cu", "80"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "70"}, {"cyd", "80"}}));
}

TEST_F(Platforms, BlackboardGetsOnlyTheAssignmentsColumnAndOnlyGrades) {
  write({{"in/Lab_ann_attempt_2027-02-03-21-05-11_a.cu", "70"}});
  run();
  const std::string book =
      "Last Name,First Name,Username,Student ID,Lab 2 [Total Pts: 20 Score] |7,LAB [Total Pts: 100 Score] "
      "|8\n"
      "Roe,Ann,ann,1,15,Needs Grading\n";
  EXPECT_EQ(exported(Gradebook::blackboard, book),
            "\"Username\",\"LAB [Total Pts: 100 Score] |8\"\r\n\"ann\",\"70\"\r\n");
  EXPECT_EQ(gradebook(Gradebook::blackboard), "\"Username\",\"Lab\"\r\n\"ann\",\"70\"\r\n");
  for (const auto& [terms, complaint] :
       Grades{{"1,000 Score", "set `out_of: 1000`"}, {"up to 100 Score", "calculated from others"}}) {
    const std::string other = fmt::format("Username,\"Lab [Total Pts: {}] |8\"\n", terms);
    EXPECT_THAT([&] { exported(Gradebook::blackboard, other); },
                ThrowsMessage<InputError>(HasSubstr(complaint)));
  }
  set_course("", "out_of: 20");
  EXPECT_THAT([&] { exported(Gradebook::blackboard, replaced(book, "100 Score", "20 Percentage")); },
              ThrowsMessage<InputError>(HasSubstr("Primary Display")));
  const auto export_book = [&] { exported(Gradebook::blackboard, book); };
  set_course("", "grade_item: Lab 2");
  EXPECT_THAT(export_book, ThrowsMessage<InputError>(HasSubstr("set `out_of: 20`")));
  set_course("", "grade_item: Lab 3");
  EXPECT_THAT(export_book, ThrowsMessage<InputError>(HasSubstr("one of 'Lab 2', 'LAB'")));
}

}  // namespace
}  // namespace cugrade::classroom
