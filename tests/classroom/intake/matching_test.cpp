#include "classroom/example_class.hpp"
#include "classroom/intake/zip.hpp"
#include "support/errors.hpp"

namespace cugrade::classroom {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class Matching : public ExampleClass {};

TEST_F(Matching, TakesFoldersAndFilesByLoginOrNameAndListsTheRest) {
  write({{"in/ANN/a.cu", "70"},
         {"in/Muller, Cyd.cu", "90"},
         {"in/bobb/a.cu", "80"},
         {"in/.DS_Store", ""},
         {"in/scores.csv", ""}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "missing"}, {"cyd", "90"}}));
  EXPECT_THAT(unmatched(), ElementsAre("bobb"));
}

TEST_F(Matching, WithoutARosterEveryoneWhoHandedInIsAStudent) {
  write({{"course/course.yaml", ""}, {"in/Zed/a.cu", "70"}, {"in/cs1-lab-mary-ann/a.cu", "80"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"mary-ann", "80"}, {"zed", "70"}}));
}

TEST_F(Matching, ReadsClassroomsLayout) {
  write({{"in/hw-2-submissions/hw-2-ann-codes/a.cu", "70"}, {"in/hw-2-submissions/hw-2-not-bob/a.cu", "80"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "missing"}, {"cyd", "missing"}}));
  EXPECT_THAT(unmatched(), ElementsAre("not-bob"));
}

TEST_F(Matching, LearnsAPrefixFromSeveralStudentsButNeverFromOne) {
  write({{"in/cs1-hw-not-bob/a.cu", "80"}});
  run();
  EXPECT_EQ(grades().at("bob"), "missing");
  write({{"in/cs1-hw-ann-codes/a.cu", "70"}, {"in/cs1-hw-cyd/a.cu", "90"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "missing"}, {"cyd", "90"}}));
  EXPECT_THAT(unmatched(), ElementsAre("not-bob"));
}

TEST_F(Matching, ReadsD2lsZipWithFoldersOrLooseFiles) {
  ZipWriter zip;
  zip.add("index.html", "");
  zip.add("11-900 - Ann Roe - Feb 3, 2027 905 PM/a.cu", "70");
  zip.add("12-900 - bob - Robert Poe - Feb 3, 2027 1205 AM - my - answer.cu", "80");
  zip.add("13-900 - Cyd Müller - Feb 3, 2027 1159\u202fPM/../../../a.cu", "90");
  write({{"download.zip", zip.finish()}});
  request_.submissions = path("download.zip");
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "80"}, {"cyd", "90"}}));
  for (const std::string time : {"21:05", "00:05", "23:59"}) {
    EXPECT_THAT(gradebook(), HasSubstr("2027-02-03 " + time + ":00 -05:00,lms"));
  }
}

TEST_F(Matching, ReadsD2lsNamesAsOtherSitesWriteThem) {
  for (const std::string name :
       {"Ann Roe- Feb 3, 2027 905 PM - a.cu", "Ann Roe- Feb 3, 2027 905 PM/a.cu",
        "Roe, Ann- Feb 3, 2027 905 PM- a.cu", "1234567 Ann Roe - Feb 3, 2027 905 PM/a.cu",
        "1234567 - Ann Roe- Feb 3, 2027 905 PM - a.cu", "A1234567-Ann Roe - Feb 3, 2027 905 PM/a.cu",
        "ann Ann Roe - Feb 3, 2027 905 PM/a.cu"}) {
    for (const char* folder : {"in", "out"}) remove_all(path(folder));
    write({{"in/11-900 - " + name, "70"}});
    run();
    EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "missing"}, {"cyd", "missing"}})) << name;
    EXPECT_THAT(gradebook(), HasSubstr("2027-02-03 21:05:00")) << name;
  }
}

TEST_F(Matching, OneStudentsLoginBeforeAnothersNameIsNotGuessed) {
  write({{"in/11-900 - bob - Ann Roe - Feb 3, 2027 905 PM/a.cu", "70"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "held"}, {"bob", "held"}, {"cyd", "missing"}}));
}

TEST_F(Matching, ReadsBlackboardsDownloadWithOrWithoutARoster) {
  write({{"course/roster.csv", "Username\n10000001\n10000002\njane_doe\n"},
         {"in/Lab_2_10000001_attempt_2027-02-03-21-05-11_a.cu", "70"},
         {"in/Lab_2_10000001_attempt_2027-02-03-21-05-11.txt", "Name: Ann"},
         {"in/Lab_2_10000002_attempt_2027-02-01-21-05-11_a.cu", "50"},
         {"in/Lab_2_10000002_attempt_2027-02-04-00-05-11_a.cu", "100"},
         {"in/Lab_2_jane_doe_attempt_2027-02-03-21-05-11_a.cu", "80"}});
  const Grades expected = {{"10000001", "70"}, {"10000002", "90"}, {"jane_doe", "80"}};
  run();
  EXPECT_EQ(grades(), expected);
  remove_all(path("out"));
  write({{"course/course.yaml",
          "time_zone: UTC\nlate: {percent_per_day: 10}\nassignments: {lab: {due: 2027-02-03}}"}});
  run();
  EXPECT_EQ(grades(), expected);
}

TEST_F(Matching, RefusesADownloadThatIsCutShort) {
  ZipWriter zip;
  zip.add("ann/a.cu", "70");
  zip.add("bob/a.cu", "80");
  const std::string bytes = zip.finish();
  write({{"download.zip", bytes.substr(0, bytes.find("PK\3\4", 1))}});
  request_.submissions = path("download.zip");
  EXPECT_THAT([&] { run(); }, ThrowsMessage<InputError>(HasSubstr("is not a whole zip")));
}

TEST_F(Matching, ReadsCanvassDownloadByItsIds) {
  write({{"course/roster.csv",
          "Student,ID,SIS Login ID,Section\n\"Roe, Ann\",881,ann,1\n\"Roe, Ann\",882,roe2,1\n\"Poe, "
          "Bob\",883,bob,1\n"},
         {"in/roeann_881_70413_a-1.cu", "70"},
         {"in/roeann_881_70414_notes_1_234_x.txt", "5"},
         {"in/roeann_882_70500_a.cu", "80"},
         {"in/poebob_999_70600_a.cu", "90"},
         {"in/anon_x7Yz1_70700_a.cu", "10"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "missing"}, {"roe2", "80"}}));
  EXPECT_THAT(unmatched(), ElementsAre("(anon_x7Yz1)", "poebob (999)"));
}

TEST_F(Matching, TwoPeopleOfOneNameAreNeverTakenForOne) {
  write({{"in/11-900 - Ann Roe - Feb 1, 2027 905 PM/a.cu", "70"},
         {"in/12-900 - Ann Roe - Feb 2, 2027 905 PM/a.cu", "20"}});
  run();
  EXPECT_EQ(grades().at("ann"), "held");
  EXPECT_THAT(unmatched(), ElementsAre("Ann Roe (11)", "Ann Roe (12)"));
  request_.matches = {"Ann Roe=ann"};
  EXPECT_THAT([&] { run(); },
              ThrowsMessage<InputError>("'Ann Roe' could be 'Ann Roe (11)' or 'Ann Roe (12)'"));
  request_.matches = {"Ann Roe (11)=ann", "Ann Roe (12)=bob"};
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "20"}, {"cyd", "missing"}}));
}

TEST_F(Matching, ALoginThatIsAlsoSomeoneElsesUsernameIsNotGuessed) {
  write({{"course/roster.csv", "username,github\nann,bob\nbob,\n"}, {"in/bob/a.cu", "70"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "held"}, {"bob", "held"}}));
}

TEST_F(Matching, ANameMappedOnceIsRememberedForTheNextAssignment) {
  write({{"in/12-900 - Bobby Poe - Feb 1, 2027 905 PM/a.cu", "80"},
         {"in/13-900 - Demo Student - Feb 1, 2027 905 PM/a.cu", "1"}});
  run();
  request_.submissions.clear();
  request_.matches = {"bobby poe=bob", "Demo Student=ignore"};
  run();
  EXPECT_EQ(grades().at("bob"), "80");
  EXPECT_THAT(unmatched(), IsEmpty());

  remove_all(path("out"));
  write({{"next/12-901 - Bobby Poe - Feb 2, 2027 905 PM/a.cu", "60"}});
  request_.submissions = path("next");
  run();
  EXPECT_EQ(grades().at("bob"), "60");
}

TEST_F(Matching, CorrectingAMatchMovesTheWork) {
  write({{"in/who/a.cu", "80"}});
  request_.matches = {"who=bob"};
  run();
  request_.matches = {"who=cyd"};
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "missing"}, {"bob", "missing"}, {"cyd", "80"}}));
  EXPECT_FALSE(exists(path("out/feedback/bob.html")));
  EXPECT_FALSE(exists(path("out/sources/bob")));
}

TEST_F(Matching, NobodyGetsAZeroWhileASubmissionIsUnmatched) {
  set_course("missing: zero");
  write({{"in/ann/a.cu", "70"}, {"in/bobb/a.cu", "80"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "held"}, {"cyd", "held"}}));
  rename(path("in/bobb"), path("in/bob"));
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "80"}, {"cyd", "0"}}));
}

TEST_F(Matching, ATeamsRepositoryIsMatchedForThisAssignmentOnly) {
  write({{"in/cs1-lab-group-1/a.cu", "70"}});
  request_.matches = {"group-1=ann"};
  EXPECT_THAT([&] { run(); }, ThrowsMessage<InputError>(HasSubstr("submitted_as")));
  set_staff("student,submitted_as\nann,group-1\ncyd,group-1\n");
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "missing"}, {"cyd", "70"}}));
  EXPECT_THAT(checks_run_, ElementsAre("70:tests"));
}

}  // namespace
}  // namespace cugrade::classroom
