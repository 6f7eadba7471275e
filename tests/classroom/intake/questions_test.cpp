#include <fmt/core.h>

#include "classroom/example_class.hpp"
#include "classroom/intake/zip.hpp"

namespace cugrade::classroom {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Holding : public ExampleClass {
 protected:
  Holding() { write({{"course/starter/lab/a.cu", starter_}, {"course/starter/other/b.cu", ""}}); }

  static std::string answer_worth(int points) {
    return fmt::format("{} void add(int* a) {{ ++*a; }}", points);
  }

  void upload(int minute, const FileSet& files) const {
    write_files(path(fmt::format("in/11-900 - Ann Roe - Feb 3, 2027 9{:02} PM", minute)), files);
  }

  void start_again() const {
    for (const char* folder : {"in", "out"}) remove_all(path(folder));
  }

  std::string grade_after_run() {
    run();
    return grades().at("ann");
  }

  std::vector<std::string> ungraded() const {
    std::vector<std::string> contents;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path("out/ungraded/ann"))) {
      if (entry.is_regular_file()) contents.push_back(read_file(entry.path()));
    }
    return contents;
  }

  const std::string starter_ = "void add(int* a) {}";
  const std::string other_lab_ = "void scale(float* x) { if (x) { *x *= 2; } }";
};

TEST_F(Holding, StaffsPointsDoNotPassToNewWork) {
  for (const auto& [row, released] :
       Grades{{"tests,40,,", "40"}, {"total,40,,", "40"}, {",,-5,untidy", "95"}}) {
    start_again();
    upload(5, {{"a.cu", answer_worth(10)}});
    run();
    const std::string sheet = "student,check,points,adjustment,reason\nann," + row;
    set_staff(sheet);
    upload(10, {{"a.cu", answer_worth(100)}});
    request_.releases = {"ann"};
    EXPECT_EQ(grade_after_run(), "held") << row;
    EXPECT_THAT(reason_for("ann"), HasSubstr("new work came after staff entered"));
    set_staff(sheet + "\nbob,total,1");
    EXPECT_EQ(grade_after_run(), "held") << row;
    request_.releases = {"ann"};
    EXPECT_EQ(grade_after_run(), released);
    upload(15, {{"a.cu", answer_worth(99)}});
    EXPECT_EQ(grade_after_run(), "held") << row;
  }
}

TEST_F(Holding, ATotalDoesNotPassToAFileThatCameBesideTheSameWork) {
  upload(5, {{"a.cu", starter_}});
  set_staff("student,check,points\nann,total,40");
  EXPECT_EQ(grade_after_run(), "40");
  upload(10, {{"a.cu", starter_}, {"a_final.cu", answer_worth(100)}});
  EXPECT_EQ(grade_after_run(), "held");
}

TEST_F(Holding, NewPointsOrTheSameWorkAgainHoldNobody) {
  write({{"in/bob/a.cu", answer_worth(1)}});
  run();
  set_staff("student,check,points\nann,total,0");
  upload(5, {{"a.cu", answer_worth(70)}});
  EXPECT_EQ(grade_after_run(), "held");
  set_staff("student,check,points\nann,total,75");
  EXPECT_EQ(grades().at("ann"), "75");
  upload(10, {{"a.cu", answer_worth(70)}});
  request_.forget_earlier = true;
  EXPECT_EQ(grade_after_run(), "75");
}

TEST_F(Holding, AnotherAssignmentsFileDisplacesNothing) {
  for (const auto& [name, expected] : Grades{{"b.cu", "70"}, {"lab3.cu", "70"}, {"a.cu", "held"}}) {
    start_again();
    upload(5, {{"a.cu", answer_worth(70)}});
    upload(10, {{name, other_lab_}});
    EXPECT_EQ(grade_after_run(), expected) << name;
    EXPECT_THAT(ungraded(), Contains(expected == "held" ? answer_worth(70) : other_lab_));
  }
  upload(15, {{"renamed.cu", answer_worth(80)}});
  EXPECT_EQ(grade_after_run(), "80");
}

TEST_F(Holding, AFileThatMayBeTheAnswerIsKeptAndNamed) {
  const std::string right = answer_worth(100);
  ZipWriter zip;
  zip.add("src/final.cu", right);
  const FileSet rivals = {
      {"a (1).cu", right},
      {"a_final.cu", right},
      {"mine/solution.cu", right},
      {"a.cpp", right},
      {"work.zip", zip.finish()},
      {"lab.ipynb", R"({"cells": [{"cell_type": "code", "source": "%%cuda\n)" + right + "\"}]}"}};
  for (const std::string& beside : {starter_, answer_worth(10)}) {
    for (const auto& [name, content] : rivals) {
      start_again();
      upload(5, {{"a.cu", beside}, {name, content}});
      EXPECT_EQ(grade_after_run(), "held") << name;
      EXPECT_THAT(reason_for("ann"), HasSubstr(Path(name).filename().string()));
      EXPECT_THAT(ungraded(), Contains(content)) << name;
    }
  }
}

TEST_F(Holding, WorkThatALaterCellOverwritesIsNotLost) {
  const auto cell = [](const std::string& text) {
    return R"({"cell_type": "code", "source": "%%writefile a.cu\n)" + text + "\"}";
  };
  upload(5, {{"lab.ipynb", R"({"cells": [)" + cell(answer_worth(100)) + "," + cell(starter_) + "]}"}});
  EXPECT_EQ(grade_after_run(), "held");
  EXPECT_THAT(reason_for("ann"), HasSubstr("before-cell-2.txt"));
}

TEST_F(Holding, StaffChooseBetweenTwoFiles) {
  upload(5, {{"one.cu", answer_worth(10)}, {"two.cu", answer_worth(90)}});
  EXPECT_EQ(grade_after_run(), "held");
  const Classroom classroom(folder());
  const Path kept = path("out") / ungraded_folder("ann", *classroom.handin_of("ann").original);
  request_.patches = {"ann=" + (kept / "two.cu").string()};
  EXPECT_EQ(grade_after_run(), "90");
}

TEST_F(Holding, ALaterUploadThatCannotBeGradedHoldsTheEarlierGrade) {
  for (const FileSet& later :
       std::vector<FileSet>{{{"lab.zip", "PK\3\4 cut short"}},
                            {{"lab.rar", "Rar!"}},
                            {{"a.cu", "{\\rtf1 100}"}},
                            {{"a.cu", answer_worth(70)}, {"a2.cu", answer_worth(100)}}}) {
    start_again();
    upload(5, {{"a.cu", answer_worth(70)}});
    upload(10, later);
    EXPECT_EQ(grade_after_run(), "held") << later.begin()->first;
  }
}

TEST_F(Holding, CanvassTwoFilesOfOneNameBothStay) {
  write({{"in/roeann_881_70413_a.cu", answer_worth(100)}, {"in/roeann_881_70414_a-1.cu", answer_worth(10)}});
  EXPECT_EQ(grade_after_run(), "held");
  EXPECT_THAT(ungraded(), Contains(answer_worth(100)));
}

TEST_F(Holding, OtherFilesAreKeptAndHoldNobodyWhenTheyCannotBeBetter) {
  upload(5, {{"a.cu", answer_worth(70)},
             {"scratch.cu", other_lab_},
             {"copy.cu", answer_worth(70)},
             {"a.pdf", "%PDF"}});
  EXPECT_EQ(grade_after_run(), "70");
  EXPECT_THAT(ungraded(), testing::UnorderedElementsAre(other_lab_, answer_worth(70), "%PDF"));
  upload(10, {{"a.cu", answer_worth(100)}, {"a_old.cu", answer_worth(70)}});
  EXPECT_EQ(grade_after_run(), "100");
  EXPECT_THAT(read_file(path("out/report.html")), HasSubstr("a_old.cu"));
}

TEST_F(Holding, APartnersOtherWorkCountsOnlyOnceStaffHaveSeenBoth) {
  upload(5, {{"a.cu", answer_worth(70)}});
  write({{"in/12-900 - Bob Poe - Feb 5, 2027 905 PM/a.cu", answer_worth(50)}});
  run();
  set_staff("student,partner\nann,bob");
  EXPECT_EQ(grades(), (Grades{{"ann", "held"}, {"bob", "held"}, {"cyd", "missing"}}));
  set_staff("student,partner\nbob,ann");
  request_.releases = {"bob"};
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "70"}, {"cyd", "missing"}}));
  set_staff("student,partner\nann,bob");
  EXPECT_EQ(grades().at("ann"), "held");
}

TEST_F(Holding, ATeamsDownloadGivesNobodyAZero) {
  set_course("missing: zero");
  write(
      {{"course/roster.csv", "username,name,canvas_id\nann,Ann Roe,881\nbob,Bob Poe,882\ncyd,Cyd Doe,883"}});
  for (const std::string name : {"team1_881_70413_a.cu", "warpspeed_881_70413_a.cu",
                                 "5-900 - Team 1 - Ann Roe - Feb 3, 2027 905 PM/a.cu"}) {
    start_again();
    write({{"in/" + name, answer_worth(70)}});
    run();
    EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "held"}, {"cyd", "held"}})) << name;
    set_staff("student,partner\nbob,ann");
    request_.releases = {"cyd"};
    run();
    EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "70"}, {"cyd", "0"}})) << name;
  }
  for (const std::string name : {"roeannmarie", "roenancy", "marriedann"}) {
    start_again();
    write({{"in/" + name + "_881_70413_a.cu", answer_worth(70)}});
    run();
    EXPECT_EQ(grades().at("bob"), "0") << name;
  }
}

TEST_F(Holding, AHeaderAndItsSourceMayComeApart) {
  const std::string source = answer_worth(70) + "\n#include \"util.h\"\n";
  const FileSet both = {{"a.cu", source + "// old"}, {"util.h", "old"}}, header = {{"util.h", "new"}};
  const std::vector<std::pair<FileSet, FileSet>> orders = {
      {{{"a.cu", source}}, header},
      {header, {{"a.cu", source}}},
      {both, header},
      {both, {{"mine.cu", source}, {"util.h", "new"}}},
      {{{"a.cu", source + "// old"}, {"util.h", "new"}}, {{"a.cu", source}}}};
  for (const auto& [first, second] : orders) {
    for (const bool in_two_downloads : {false, true}) {
      start_again();
      upload(5, first);
      if (in_two_downloads) {
        run();
        remove_all(path("in"));
      }
      upload(10, second);
      EXPECT_EQ(grade_after_run(), "70");
      EXPECT_EQ(read_file(path("out/sources/ann/util.h")), "new");
    }
  }
  upload(15, {{"util (1).h", "newer"}});
  EXPECT_EQ(grade_after_run(), "held");
  EXPECT_THAT(reason_for("ann"), HasSubstr("util (1).h"));
}

TEST_F(Holding, ANameThatWasMisreadGoesWhenItsDownloadIsCollectedAgain) {
  set_course("missing: zero");
  write({{"course/roster.csv", "username,name\nann,Ann Roe\nbob,Bob Poe\n1002,Cyd Doe"}});
  const std::string d2l = "11-900 - Ann Roe- Feb 3, 2027 905 PM - a.cu";
  const std::string blackboard = "Lab_2_1002_attempt_2027-02-03-21-05-11_a";
  write({{"in/" + d2l, answer_worth(70)}, {"in/" + blackboard + ".cu", answer_worth(80)}});
  run();
  ClassRecord record = folder().load();
  Attempt attempt = record.submitters.front().attempts.front();
  attempt.feedback_name = "Lab_2_1002_feedback.html";
  record.submitters = {{.origin = Origin::d2l,
                        .name = "Ann Roe- Feb 3, 2027 905 PM",
                        .lms_id = "11",
                        .problem = "cannot read the time in '" + d2l + "'; rename it"},
                       {.origin = Origin::canvas, .name = "Lab", .lms_id = "2", .attempts = {attempt}},
                       {.origin = Origin::folder, .name = blackboard, .attempts = {attempt}}};
  folder().save(record);
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "0"}, {"1002", "80"}}));

  attempt.feedback_name = "stranger_7_1003_feedback.html";
  record.submitters = {{.origin = Origin::canvas, .name = "stranger", .lms_id = "7", .attempts = {attempt}}};
  folder().save(record);
  run();
  EXPECT_THAT(unmatched(), testing::ElementsAre("stranger (7)"));
}

class HoldingWithABareStarter : public Holding {
 protected:
  HoldingWithABareStarter() { write({{"course/starter/lab/a.cu", bare_}}); }

  static std::string program_worth(int points, const std::string& kernel = "add") {
    return fmt::format("{0} __global__ void {1}() {{}} int main() {{ {1}<<<1, 1>>>(); }}", points, kernel);
  }

  const std::string bare_ = "int main() {}";
};

TEST_F(HoldingWithABareStarter, AnotherAssignmentsFileNeverGivesTheGrade) {
  const std::vector<std::tuple<std::string, int, std::string, std::string, std::string>> cases = {
      {"a.cu", 100, "lab3.cu", program_worth(0, "scale"), "100"},
      {"a.cu", 100, "a.cu", program_worth(0, "scale"), "held"},
      {"a.cu", 10, "anew.cu", program_worth(100, "scale"), "held"},
      {"a.cu", 10, "final.cu", program_worth(100), "100"},
      {"a.cu", 10, "a.cu", program_worth(70), "70"},
      {"my_lab2.cu", 100, "my_lab3.cu", program_worth(0), "held"},
      {"my_lab2.cu", 10, "my_lab2.cu", program_worth(70), "70"},
      {"my_lab2.cu", 10, "my_lab2 (1).cu", program_worth(70), "70"},
      {"my_lab1.cu", 0, "my_lab2.cu", program_worth(100, "scale"), "100"}};
  for (const auto& [first, points, second, text, expected] : cases) {
    start_again();
    upload(5, {{first, program_worth(points)}});
    upload(10, {{second, text}});
    EXPECT_EQ(grade_after_run(), expected) << first << ", then " << second;
  }
}

TEST_F(HoldingWithABareStarter, KernelsInAnotherKindOfFileHoldTheGrade) {
  const std::string right = program_worth(100);
  const std::string notebook = R"({"cells": [{"cell_type": "code", "source": "save(')" + right + "')\"}]}";
  for (const auto& [name, content] :
       FileSet{{"solution.cpp", right}, {"lab2.txt", right}, {"final", right}, {"lab.ipynb", notebook}}) {
    start_again();
    upload(5, {{"a.cu", bare_}, {name, content}});
    EXPECT_EQ(grade_after_run(), "held") << name;
    start_again();
    upload(5, {{"a.cu", program_worth(10)}});
    upload(10, {{name, content}});
    EXPECT_EQ(grade_after_run(), "held") << name;
    EXPECT_THAT(reason_for("ann"), HasSubstr(name));
  }
  start_again();
  upload(5, {{"a.cu", program_worth(70)}, {"write.py", "save('" + program_worth(70) + "')"}});
  upload(10, {{"notes.txt", "It took {3, 4} ms."}, {"Makefile", "all: ${OBJECTS}"}});
  EXPECT_EQ(grade_after_run(), "70");
}

}  // namespace
}  // namespace cugrade::classroom
