#include "classroom/roster/roster.hpp"

#include <gmock/gmock.h>

#include "classroom/roster/sheet.hpp"
#include "classroom/roster/spelling.hpp"
#include "support/errors.hpp"

namespace cugrade {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::ThrowsMessage;

std::vector<Student> roster_from(std::string_view text, const std::string& email_domain = "") {
  const TemporaryFolder folder;
  write_files(folder.path(), {{"roster.csv", std::string(text)}});
  return load_roster(folder.path() / "roster.csv", email_domain);
}

void expect_refused_roster(std::string_view text, const std::string& reason) {
  EXPECT_THAT([&] { roster_from(text); }, ThrowsMessage<InputError>(HasSubstr(reason))) << text;
}

TEST(Roster, ReadsTheSameStudentsHoweverTheFileWasSaved) {
  const std::vector<Student> expected = {{.id = "doe1", .username = "doe1", .name = "Doe, Jane"},
                                         {.id = "roe2", .username = "roe2", .name = "Röe, Ann"}};
  for (const char* text : {
           "username,name\ndoe1,\"Doe, Jane\"\nroe2,\"Röe, Ann\"\n",
           "\xef\xbb\xbfusername,name\r\ndoe1,\"Doe, Jane\"\r\nroe2,\"Röe, Ann\"",
           ("username,name\r\ndoe1,\"Doe, Jane\"\r\nroe2,\"R\xf6"
            "e, Ann\"\r\n"),
           "username,name\rroe2,\"Röe, Ann\"\rdoe1,\"Doe, Jane\"\r",
           "sep=;\nUser Name;Full Name;\ndoe1;Doe, Jane;\n;;\nroe2;Röe, Ann;\n",
           "Name\tNetID\tNotes\nDoe, Jane\tdoe1\t\"two\nlines\"\nRöe, Ann\troe2\n",
           ("Course,CMSE 401\nName,Spring\n\n NetID , Name \n doe1 , \"Doe, Jane\" \nroe2\u00a0,\"Ro\u0308e, "
            "Ann\"\nTotal,\n"),
           "username,name\ndoe1,\"Doe, Jane\"\nusername,name\n\u200broe2,\"Röe, Ann\"\ndoe1,\"Doe, Jane\"\n",
       }) {
    EXPECT_EQ(roster_from(text), expected) << text;
  }
}

TEST(Roster, ReadsD2lsExport) {
  EXPECT_THAT(
      roster_from("OrgDefinedId,Username,Last Name,First Name,Lab 1 Points Grade <Numeric MaxPoints:20>,"
                  "End-of-Line Indicator\n#0042,#doe1,Doe,Jane,17,#\n"),
      ElementsAre(Student{.id = "doe1", .username = "doe1", .number = "0042", .name = "Jane Doe"}));
}

TEST(Roster, ReadsCanvassExportWithoutItsExtraRows) {
  EXPECT_THAT(
      roster_from(
          "Student,ID,SIS User ID,SIS Login ID,Section,Lab 2 (5512)\n,,,,,Manual Posting\n"
          "    Points Possible,,,,,20\n\"Doe, Jane\",881,,doe1,001,17.5\n\"Student, Test\",9,,ab12,001,\n"),
      ElementsAre(Student{
          .id = "doe1", .username = "doe1", .canvas_id = "881", .name = "Doe, Jane", .section = "001"}));
}

TEST(Roster, ReadsCanvassExportWithTheNamesApart) {
  const Student jane = {
      .id = "doe1", .username = "doe1", .number = "42", .canvas_id = "881", .name = "Doe, Jane"};
  EXPECT_THAT(
      roster_from(
          "LastName,FirstName,ID,SIS User ID,SIS Login ID\nDoe,Jane,881,42,doe1\nStudent,Test,9,,ab12\n"),
      ElementsAre(jane));
  EXPECT_THAT(roster_from("LastName,FirstName,ID,Section,Lab\n    Points Possible,,,,20\nDoe,Jane,881,,\n"),
              ElementsAre(Student{.id = "881", .canvas_id = "881", .name = "Doe, Jane"}));
  EXPECT_THAT(roster_from("Last Name,First Name,ID\nDoe,Jane,881\n"),
              ElementsAre(Student{.id = "881", .number = "881", .name = "Jane Doe"}));
}

TEST(Roster, NeverTakesAGitHubLoginForTheLmssUsername) {
  const char* classroom50 =
      "username,first_name,last_name,email,section,github_id,role\n"
      "Octo-Cat,Jane,Doe,doe1@school.example,,77,student\n,Ann,Roe,ann@mail.example\nprof,P,Q,p@school."
      "example,,1,teacher\n";
  EXPECT_THAT(
      roster_from(classroom50),
      ElementsAre(
          Student{.id = "ann", .email = "ann@mail.example", .name = "Ann Roe"},
          Student{
              .id = "octo-cat", .github = "Octo-Cat", .email = "doe1@school.example", .name = "Jane Doe"}));
  const std::vector<Student> with_domain = roster_from(classroom50, "school.example");
  EXPECT_EQ(with_domain.at(0).username, "");
  EXPECT_EQ(with_domain.at(1).username, "doe1");
}

TEST(Roster, ReadsGitHubClassroomsExport) {
  EXPECT_THAT(roster_from("\"identifier\",\"github_username\",\"github_id\",\"name\"\n"
                          "\"doe1\",\"octo\",\"77\",\"J D\"\n\"Ann Roe\",\"\",\"\",\"\"\n"),
              ElementsAre(Student{.id = "ann-roe", .name = "Ann Roe"},
                          Student{.id = "doe1", .username = "doe1", .github = "octo", .name = "J D"}));
}

TEST(Roster, RefusesWhatWouldLoseOrConfuseAStudent) {
  expect_refused_roster("username,name\ndoe1,\"Jane\nroe2,Ann\n",
                        "roster.csv:2: a quotation mark is not closed");
  expect_refused_roster("username,name\ndoe1,\"Jane\nroe2,Ann\"\n",
                        "roster.csv:2: 'name' holds a line break");
  expect_refused_roster("name,username\nDoe, Jane,doe1\n",
                        "roster.csv:2: this row has more cells than the header");
  expect_refused_roster("username,name\ndoe1,Jane\nDOE1,John\n", "roster.csv:3: 'doe1' is also at");
  expect_refused_roster("name\nJane Doe\nJane Doe\n", "roster.csv:3: 'jane-doe' is also at");
  expect_refused_roster("username,student id\ndoe1,1.23457E+11\n", "a spreadsheet has rounded 'number'");
  expect_refused_roster("username,section\n,001\n", "roster.csv:2: this row names nobody");
  expect_refused_roster("username,name\nroe2,R\x81\n",
                        "roster.csv:2: this is not text that cugrade can read");
  expect_refused_roster("PK\3\4", "is a workbook");
  expect_refused_roster("doe1,Jane Doe\n", "no header row; it needs a column such as 'username'");
  expect_refused_roster("username\n", "lists no student");
}

TEST(Directory, FindsByAnyIdentifierOrEitherOrderOfTheName) {
  const std::vector<Student> students = {{.id = "diaz1",
                                          .username = "diaz1",
                                          .github = "ana-d",
                                          .email = "ana@school.example",
                                          .number = "42",
                                          .name = "O'Neil-Díaz, Ana María"}};
  const Directory directory(students);
  for (const char* text :
       {"DIAZ1", "Ana-D", "ana", "ana@school.example", "42", "Ana Maria ONeil Diaz", "oneildiazanamaria"}) {
    EXPECT_THAT(directory.called(text), SizeIs(1)) << text;
  }
  for (const char* text : {"diaz", "Ana Diaz", "", "--"})
    EXPECT_THAT(directory.called(text), IsEmpty()) << text;
}

TEST(Directory, SaysWhyAStudentIsNotFound) {
  const std::vector<Student> students = {{.id = "li1", .name = "Wei Li"}, {.id = "wei2", .name = "Li Wei"}};
  const Directory directory(students);
  EXPECT_THAT([&] { directory.require("Wei Li"); },
              ThrowsMessage<InputError>("'Wei Li' could be li1 or wei2"));
  EXPECT_THAT([&] { directory.require("wie2"); },
              ThrowsMessage<InputError>("the class has no student 'wie2'; did you mean 'wei2'?"));
}

TEST(Spelling, ASlugIsAHarmlessFileName) {
  EXPECT_EQ(slug_of("Jane Doe (4711)"), "jane-doe-4711");
  EXPECT_EQ(slug_of("../../etc/passwd"), "etc-passwd");
  EXPECT_EQ(slug_of("-rf $(x)\n"), "rf-x");
  EXPECT_EQ(slug_of("Łukasz Sørensen-Đặng Yıldız"), "lukasz-sorensen-dang-yildiz");
  EXPECT_EQ(slug_of("李 伟"), "李-伟");
}

TEST(Sheet, TextStaysTextAndComesBackAsItWas) {
  constexpr Column columns[] = {{"name", ""}};
  for (const std::string text : {"=1+1", "+x", "-x", "@x", "a\"b,c;d", "O'Neil"}) {
    const std::string line = csv_line({text_cell(text)});
    EXPECT_THAT(line, testing::Not(testing::ContainsRegex("^\"?[-=+@]")));
    EXPECT_EQ(parse_sheet("name\n" + line, "names.csv", columns).rows.at(0)["name"], text);
  }
}

}  // namespace
}  // namespace cugrade
