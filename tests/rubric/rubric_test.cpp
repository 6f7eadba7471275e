#include <gmock/gmock.h>

#include "rubric/course.hpp"
#include "support/errors.hpp"

namespace cugrade {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Assignment rubric(const std::string& text) { return read_rubric(Field::parse(text, "a.yaml")); }

std::string complaint_about(const std::string& text) {
  try {
    rubric(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string complaint_about_check(const std::string& keys) {
  return complaint_about("files: a.cu\nchecks:\n  - {id: first, kind: manual, points: 1}\n  - {" + keys +
                         "}\n");
}

TEST(Rubric, TheManualsCompleteExampleIsValid) {
  const std::string page = read_file(CUGRADE_SOURCE_DIR "/docs/rubric.md");
  const std::size_t start = page.find("```yaml\n") + 8;
  double points = 0;
  for (const Check& check : rubric(page.substr(start, page.find("```", start) - start)).checks)
    points += check.points;
  EXPECT_EQ(points, 100);
}

TEST(Rubric, WhatAnEditorSlipsInIsNamed) {
  const std::string start = "files: a.cu\nchecks:\n  - {id: a, kind: manual, points: 1}\n";
  EXPECT_EQ(complaint_about("---\n" + start + "---\n"), "accepted");
  EXPECT_THAT(complaint_about(start + "---\n  - {id: b, kind: manual, points: 1}\n"),
              HasSubstr("a.yaml:5: a line of ---"));
  EXPECT_THAT(complaint_about("title:\u00a0Lab\n" + start), HasSubstr("no-break space"));
}

TEST(Rubric, NeedsTakeAnIdOrAThreshold) {
  const Assignment assignment = rubric(R"(
files: a.cu
checks:
  - {id: a, kind: manual, points: 1}
  - {id: b, kind: manual, points: 2.5, needs: a}
  - {id: c, kind: manual, points: 0, needs: [a, b: 0.5]})");
  EXPECT_EQ(assignment.checks[1].needs.at(0).share, 0);
  EXPECT_EQ(assignment.checks[2].needs.at(1).id, "b");
  EXPECT_EQ(assignment.checks[2].needs.at(1).share, 0.5);
}

TEST(Rubric, ReadsAsPeopleSaveAndTypeIt) {
  const Assignment assignment = rubric(
      "\xef\xbb\xbf"
      "Files: ./a.cu\r\n\r\nLimits: {Memory-MB: '64'}\r\nChecks:\r\n"
      "- {ID: a, Kind: Error_Handling, Points: 5, must-stop: YES, classes: Launch}\r\n");
  EXPECT_THAT(assignment.files, ElementsAre("a.cu"));
  EXPECT_EQ(assignment.limits.memory_mb, 64);
  const auto& spec = std::get<ErrorHandlingSpec>(assignment.checks.at(0).spec);
  EXPECT_TRUE(spec.must_stop);
  EXPECT_THAT(spec.classes, ElementsAre(CallClass::launch));
}

TEST(Rubric, AMistakeNamesTheLineAndTheNearestKey) {
  EXPECT_EQ(complaint_about_check("id: b, kind: manual, pionts: 1"),
            "a.yaml:4: unknown key 'pionts'; did you mean 'points'?");
  EXPECT_EQ(complaint_about_check("id: b, kind: manual, points: 1, need: first"),
            "a.yaml:4: unknown key 'need'; did you mean 'needs'?");
  EXPECT_EQ(complaint_about_check("id: b, kind: manual"), "a.yaml:4: the key 'points' is missing");
  EXPECT_THAT(complaint_about_check("id: b, kind: sped, points: 1"),
              HasSubstr("a.yaml:4: 'kind' cannot be 'sped'; did you mean 'speed'?"));
  EXPECT_EQ(complaint_about_check("id: b, kind: manual, points: 1, needs: frist"),
            "a.yaml:4: 'frist' is not the id of a check above this one; did you mean 'first'?");
}

TEST(Rubric, NothingAmbiguousIsGuessed) {
  EXPECT_EQ(complaint_about_check("id: b, kind: manual, points: '2,5'"),
            "a.yaml:4: 'points' must be a number such as 10 or 2.5, not '2,5'");
  EXPECT_EQ(complaint_about_check("id: b, kind: manual, points: 1, points: 2"),
            "a.yaml:4: 'points' is given twice");
  EXPECT_EQ(complaint_about_check("id: first, kind: manual, points: 1"),
            "a.yaml:4: two checks have the id 'first'");
  EXPECT_EQ(complaint_about_check("id: b, kind: manual, points: 1, needs: {first: 50}"),
            "a.yaml:4: a threshold is a share of the check's points, from 0 to 1");
  EXPECT_EQ(complaint_about_check(
                "id: b, kind: fair-timing, points: 1, timers: {label: t, covers: h2d, excludes: h2d}"),
            "a.yaml:4: 'h2d' is in both 'covers' and 'excludes'");
}

TEST(Rubric, BrokenFilesAreExplained) {
  EXPECT_EQ(complaint_about(""), "a.yaml:1: the key 'files' is missing");
  EXPECT_EQ(complaint_about("files: ../a.cu"),
            "a.yaml:1: '../a.cu' must be the name of a file, inside its folder");
  EXPECT_EQ(complaint_about("format: 2"), "a.yaml:1: this cugrade reads format 1, not 2");
  EXPECT_EQ(complaint_about("checks:\n\t- id: a\n"),
            "a.yaml:2: this is not valid YAML: indent with spaces, not tabs");
  EXPECT_EQ(complaint_about("```yaml\nfiles: a.cu\n```\n"),
            "a.yaml:1: this is not valid YAML: remove the lines of ``` around it");
}

TEST(Course, IsFoundUpwardAndSuggestsAName) {
  const TemporaryFolder root;
  write_files(root.path(),
              {{"assignments/scan/assignment.yaml", "files: a.cu\nchecks: {id: a, kind: manual, points: 1}"},
               {"starter/scan/b.cu", ""}});
  const Course course = Course::nearest_to(root.path() / "starter/scan").value();
  EXPECT_THAT([&] { course.load("scam"); }, ThrowsMessage<InputError>(HasSubstr("did you mean 'scan'?")));
  EXPECT_THAT([&] { course.load("scan"); }, ThrowsMessage<InputError>(HasSubstr("names a.cu, which")));
  write_files(root.path(), {{"starter/scan/a.cu", ""}});
  EXPECT_EQ(course.load("Scan").name, "scan");
}

}  // namespace
}  // namespace cugrade
