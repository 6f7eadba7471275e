#include <cstdlib>

#include "fixture.hpp"
#include "support/text.hpp"

namespace cugrade::submission {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class DocumentTest : public SubmissionTest {
 protected:
  Snapshot with_documents(const Path& location, const std::vector<std::string>& names = {"report.pdf"}) {
    return take_snapshot({.location = location, .with_leftovers = true, .documents = {names, starter_}},
                         {"add.cu"});
  }

  std::vector<std::string> report_among(FileSet files) {
    files["add.cu"] = answer;
    return with_documents(folder_with(files)).documents["report.pdf"].paths();
  }

  static void shell_in(const Path& folder, const std::string& command) {
    ASSERT_EQ(std::system(("cd " + shell_quoted(folder.string()) + " && " + command).c_str()), 0);
  }

  const Path starter_ = folder_with({{"report.pdf", "template"}, {"task.pdf", "the task"}});
};

TEST_F(DocumentTest, IsFoundUnderTheNamesThatPeopleAndLmssGiveIt) {
  for (const char* path : {"report.pdf", "Report.PDF", "docs/report.pdf", "report-1.pdf", "report (2).pdf",
                           "report.pdf.pdf", "report-1-1.pdf"}) {
    EXPECT_THAT(report_among({{path, "mine"}, {"slides.pdf", "other"}}), ElementsAre(path));
    EXPECT_EQ(advice_on_document("report.pdf", {{{path, "mine"}}}), std::nullopt) << path;
  }
  EXPECT_THAT(report_among({{"report.pdf", "old"}, {"report (1).pdf", "new"}, {"z/report.pdf", "old"}}),
              ElementsAre("report (1).pdf", "report.pdf"));
}

TEST_F(DocumentTest, AGuessIsKeptAndCalledOne) {
  EXPECT_THAT(report_among({{"hw2_Report.pdf", "mine"}, {"slides.pdf", "other"}}),
              ElementsAre("hw2_Report.pdf"));
  EXPECT_THAT(report_among({{"report.docx", "mine"}}), ElementsAre("report.docx"));
  EXPECT_THAT(report_among({{"jane.pdf", "mine"}, {"task.pdf", "the task"}}), ElementsAre("jane.pdf"));
  EXPECT_EQ(advice_on_document("report.pdf", {{{"jane.pdf", "mine"}}}).value().message,
            "report.pdf is missing, so staff are given jane.pdf in its place.");
}

TEST_F(DocumentTest, TheTemplateAnEmptyFileAndOurOwnPageAreNoReport) {
  EXPECT_THAT(report_among({{"report.pdf", "template"}, {"a/report.pdf", ""}, {"report.html", "ours"}}),
              IsEmpty());
  EXPECT_EQ(advice_on_document("report.pdf", {}).value().message,
            "report.pdf is missing from the submission.");
}

TEST_F(DocumentTest, OneDocumentNeverStandsInForAnother) {
  Documents found = with_documents(folder_with({{"one/plot.pdf", "1"}, {"notes-1.pdf", "n"}}),
                                   {"one/plot.pdf", "two/plot.pdf", "notes.pdf", "report.pdf"})
                        .documents;
  EXPECT_THAT(found, ElementsAre(testing::Key("notes.pdf"), testing::Key("one/plot.pdf")));
}

TEST_F(DocumentTest, ALargeOneComesWholeFromAnArchiveAndACommitAndLeavesTheDigestAlone) {
  const std::string large = std::string(6 << 20, '\0') + "end";
  const Path folder = folder_with({{"add.cu", answer}, {"Report.pdf", large}});
  shell_in(
      folder,
      "tar cf ../work.tar * && git init -q && git add . && git -c user.name=s -c user.email=s@example.com "
      "commit -qm work && git clone -q --bare . ../work.git");
  for (const Path& location : {folder, place("work.tar"), place("work.git")}) {
    const Snapshot snapshot = with_documents(location);
    EXPECT_TRUE(snapshot.documents.at("report.pdf").files.begin()->second == large) << location;
    EXPECT_EQ(snapshot.digest, snapshot_with(just_the_answer).digest);
    EXPECT_FALSE(snapshot.leftovers.files.contains("Report.pdf"));
  }
}

TEST_F(DocumentTest, WhatCannotBeKeptIsSaidAndTheCodeIsStillGraded) {
  const Path folder = folder_with({{"add.cu", answer}, {"report.pdf", ""}});
  resize_file(folder / "report.pdf", 65 << 20);
  const Snapshot snapshot = with_documents(folder);
  EXPECT_EQ(snapshot.files, just_the_answer);
  EXPECT_THAT(snapshot.documents.at("report.pdf").not_kept, ElementsAre(HasSubstr("limit of 64 MB")));
}

}  // namespace
}  // namespace cugrade::submission
