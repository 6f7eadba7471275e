#include <fmt/core.h>

#include "classroom/example_class.hpp"
#include "classroom/pages/starter_diff.hpp"
#include "sandbox/process.hpp"
#include "support/environment.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// An answer that earns an odd number of points loses the others to a race on line 2.
class Desk : public ExampleClass {
 protected:
  Desk() {
    meddle_ = [](Score& score) {
      CheckScore& tests = score.checks.front();
      if (static_cast<int>(tests.score) % 2 == 0) return;
      tests.findings.front().kind = FindingKind::race;
      tests.findings.front().where.line = 2;
    };
  }

  void set_document(const std::string& name) const {
    write({{"course/assignments/lab/assignment.yaml", "title: Lab\nfiles: [a.cu]\ndocuments: [" + name +
                                                          "]\nchecks: [{id: tests, kind: tests, points: "
                                                          "100}, {id: essay, kind: manual, points: 10}]\n"}});
  }

  std::string page(const std::string& name) const { return read_file(path("out/" + name + ".html")); }
  std::string sheet() const { return read_file(path("out/staff.csv")); }
};

TEST_F(Desk, OneRowReachesEveryoneWithACauseAndNobodyElse) {
  write({{"in/ann/a.cu", "71\nracy"}, {"in/bob/a.cu", "80"}, {"in/cyd/a.cu", "51\nracy"}});
  set_staff(
      "student,adjustment,reason,note\n'@Race,2,Not taught yet,ask Dee\n@race,,See lecture "
      "4\n@leak,9,Unused\n");
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "73"}, {"bob", "80"}, {"cyd", "53"}}));
  EXPECT_THAT(page("feedback/cyd"),
              AllOf(HasSubstr("Adjusted by +2: Not taught yet"), Not(HasSubstr("ask Dee")),
                    HasSubstr("<code>a.cu:2</code>: See lecture 4")));
  EXPECT_THAT(page("feedback/bob"), Not(HasSubstr("lecture")));
  EXPECT_THAT(page("staff/cyd"), HasSubstr("ask Dee"));
  EXPECT_THAT(page("report"),
              AllOf(HasSubstr("@race</span> <b>2 students"), HasSubstr("nobody has.</td><td>@leak")));

  write({{"in/ann/a.cu", "100"}});
  run();
  EXPECT_EQ(grades().at("ann"), "100");
}

TEST_F(Desk, PartnersShareACommentButNotAnAdjustment) {
  write({{"in/ann/a.cu", "70\nmore"}});
  set_staff(
      "student,partner,adjustment,reason,file,line\nbob,ann\nann,,,Name this,A.cu,2\nann,,-1,Absent,,1\n");
  run();
  EXPECT_THAT(page("feedback/bob"),
              AllOf(HasSubstr("<code>a.cu:2</code>: Name this"), Not(HasSubstr("Absent"))));
  EXPECT_EQ(grades(), (Grades{{"ann", "69"}, {"bob", "70"}, {"cyd", "missing"}}));
}

TEST_F(Desk, StaffSeeWhatStudentsDoNot) {
  request_.seed = 987654321;
  write({{"in/ann/a.cu", "starter\n// mine"}, {"in/bob/a.cu", "80"}});
  set_staff("student,note,comment\nann,a private note,an old private column\n");
  run();
  for (const char* secret : {"hidden input", "a private note", "987654321", "staff.csv", "bob"}) {
    EXPECT_THAT(page("staff/ann"), HasSubstr(secret));
    EXPECT_THAT(page("feedback/ann"), Not(HasSubstr(secret)));
  }
  EXPECT_THAT(page("feedback/ann"), AllOf(Not(HasSubstr("old private")), Not(HasSubstr("<script"))));
  EXPECT_THAT(page("staff/ann"), HasSubstr(R"(<div class="added" data-number="2"><code>+ // mine</code>)"));
  EXPECT_THAT(page("staff/cyd"), AllOf(HasSubstr("No score"), HasSubstr("../staff/bob.html")));
}

TEST(StarterDiff, GivesEachStudentTheirOwnLines) {
  const auto changes =
      changes_from({{"a.cu", "one\n-- two\nthree\n"}},
                   {{{"a.cu", "one \r\n-- two\r\nthree"}},
                    {{"a.cu", "one\n++ <b>\nthree\n"}, {"b \"c\".h", "diff --git a/0 b/0\n"}},
                    {},
                    {{"a.cu", std::string(1 << 20, '\n')}},
                    {{"a.cu", std::string(50'000, '\n')}}});
  ASSERT_EQ(changes.size(), 5);
  EXPECT_EQ(changes[0].markup(), "<p>Nothing was changed.</p>");
  EXPECT_THAT(
      changes[1].markup(),
      AllOf(HasSubstr("1 line added, 1 removed"), HasSubstr(R"(number=""><code>- -- two<)"),
            HasSubstr(R"(number="2"><code>+ ++ &#60;b&#62;<)"), HasSubstr(R"(number="3"><code>  three<)"),
            HasSubstr(R"(number="1"><code>+ diff --git a/0 b/0<)")));
  EXPECT_THAT(changes[3].markup(), HasSubstr("too long to compare"));
  EXPECT_THAT(changes[4].markup(), AllOf(HasSubstr("50000 lines added"), HasSubstr("The rest is left out")));
  EXPECT_LT(changes[4].markup().size(), 200'000);
}

TEST_F(Desk, TheMedianCountsHeldStudents) {
  set_more_checks("{id: style, kind: manual, points: 20}");
  write({{"in/ann/a.cu", "100"}, {"in/bob/a.cu", "40"}, {"in/cyd/a.cu", "10"}});
  set_staff("student,check,points\nann,style,20\n");
  run();
  EXPECT_THAT(page("report"),
              HasSubstr(R"(40 <small>of 120</small></p><p class="faint">median, or up to 60<)"));
}

TEST_F(Desk, RowsToFillInAreAddedBelowWhatStaffTyped) {
  set_more_checks("{id: style, kind: manual, points: 20}");
  write({{"in/ann/a.cu", "100"}});
  run();
  EXPECT_EQ(sheet(), empty_staff_sheet() + "ann,style,,,,,,,,,,\r\n");

  const std::string typed = "Marks\r\nPoints;NetID;Remarks;Check\r\n7,5;Ann Roe;\"caf\xE9; ok\";Style";
  set_staff(typed);
  const auto saved = last_write_time(path("out/staff.csv"));
  write({{"in/bob/a.cu", "80"}});
  run();
  run();
  EXPECT_EQ(
      sheet(),
      "\xEF\xBB\xBFMarks\r\nPoints;NetID;Remarks;Check;reason\r\n7,5;Ann Roe;\"caf\u00e9; ok\";Style\r\n"
      ";bob;;style;\r\n");
  EXPECT_EQ(last_write_time(path("out/staff.csv")), saved);
  EXPECT_EQ(grades(), (Grades{{"ann", "107.5"}, {"bob", "held"}, {"cyd", "missing"}}));

  write({{"course/roster.csv", "username,name\nann,Ann Roe\n"}});
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "107.5"}})) << "an empty row outlasts its student";
}

TEST_F(Desk, AChangedReportKeepsTheScoreTheMarkAndTheEarlierVersion) {
  set_document("report.pdf");
  write({{"in/ann/a.cu", "100"}, {"in/ann/Report.PDF", "first"}, {"in/bob/a.cu", "80"}});
  run();
  EXPECT_THAT(page("feedback/bob"), HasSubstr("report.pdf is missing"));
  EXPECT_THAT(page("feedback/ann"), Not(HasSubstr("missing")));
  EXPECT_THAT(page("report"), HasSubstr(R"(report.pdf is missing.</td><td><a href="staff/bob.html">)"));

  set_staff("student,check,points\nann,essay,8\n");
  run();
  set_clock("2027-02-05 12:00");
  write({{"in/ann/Report.PDF", "second"}, {"in/bob/docs/report.pdf", "late"}});
  run();
  EXPECT_THAT(checks_run_, testing::IsEmpty());
  EXPECT_EQ(grades().at("ann"), "108");
  EXPECT_EQ(read_file(path("out/documents/ann/report.pdf")), "second");
  EXPECT_THAT(page("staff/ann"), AllOf(HasSubstr("after staff marked"), HasSubstr("earlier version")));
  EXPECT_THAT(page("feedback/bob"), Not(HasSubstr("missing")));
}

TEST_F(Desk, AReportMayComeInAnotherUploadOrFromAPartner) {
  set_document("report.pdf");
  write({{"in/11-900 - Ann Roe - Feb 1, 2027 905 AM/a.cu", "100"},
         {"in/11-900 - Ann Roe - Feb 5, 2027 905 AM/report.pdf", "ann's"},
         {"in/poebob_881_70413_a-1.cu", "80"},
         {"in/poebob_881_70414_report-1.pdf", "bob's"},
         {"in/cyd/report.pdf", "cyd's"}});
  set_staff("student,check,points,partner\nann,essay,10\nbob,essay,10\n");
  run();
  EXPECT_EQ(grades().at("ann"), "110");
  EXPECT_THAT(page("staff/ann"), HasSubstr("after the deadline"));
  for (const std::string student : {"ann", "bob", "cyd"})
    EXPECT_EQ(read_file(path("out/documents/" + student + "/report.pdf")), student + "'s");

  remove_all(path("in"));
  write({{"in/ann/a.cu", "100"}, {"in/cyd/report.pdf", "cyd's"}});
  request_.forget_earlier = true;
  set_staff("student,partner\ncyd,ann\n");
  run();
  EXPECT_EQ(read_file(path("out/documents/ann/report.pdf")), "cyd's");
}

TEST_F(Desk, ThePagesOf300StudentsWorkInChromium) {
  if (!find_program("chromium")) GTEST_SKIP() << "chromium is not installed";
  set_document("'notes #1.html'");
  const std::string hostile = "<img src=x onerror=alert(1)>";
  const std::string document =
      "<p>Notes</p><script>top.postMessage(location.href.split('/').pop(), '*')</script>";
  std::string roster = "username,name,section\n";
  for (int i = 0; i < 300; ++i) {
    roster += fmt::format("s{:03},{},{}\n", i, i == 7 ? "M\u00fcller " + hostile : "", 8 + i % 3);
    if (i > 0) write({{fmt::format("in/s{:03}/a.cu", i), fmt::format("{}\n{}", i % 101, hostile)}});
  }
  write({{"course/roster.csv", roster},
         {"in/s007/notes #1.html", document},
         {"unguarded.html", document},
         {"out/staff.csv", "student;reason;check;points;line;file;adjustment\n"}});
  run();
  write({{"out/probe.html", read_file(CUGRADE_SOURCE_DIR "/tests/classroom/pages/desk_probe.html")}});
  const sandbox::Outcome browser =
      sandbox::run_trusted({.arguments = {"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                                          "--disable-background-networking", "--allow-file-access-from-files",
                                          "--virtual-time-budget=5000", "--dump-dom", "out/probe.html"},
                            .environment = {{"HOME", path("home")}},
                            .folder = scratch_.path()},
                           120);
  const std::string rows = "s007;\"'=Why, \"\"this\"\"?\";;;2;a.cu;\n'@race;We did not teach it;;;;;2.5\n";
  const std::string mark = "s007;;essay;10;;;\n";
  EXPECT_THAT(browser.output, HasSubstr(R"(rows: 300
the table is on the first screen: true
lowest: s202 s101
highest: s201 s100
last: s000
missing: s000
section and cause: 50 of 300 students
the address keeps the view: true
the report scrolls sideways on a phone: false
previous and next follow the table: true
before the first: 0
rows on the way back: 50
found: s007
foreign elements: 0
heading: ← s004Müller &lt;img src=x onerror=alert(1)&gt; (s007), section 9 helds010 →
the page scrolls sideways on a phone: false
foreign elements: 0
copied: 
)" + rows + "end\nthen: \n" + mark + "end\nscripts ran in: unguarded.html\n"));

  set_staff(sheet() + rows + mark);
  EXPECT_EQ(grades().at("s007"), "19.5");
}

}  // namespace
}  // namespace cugrade::classroom
