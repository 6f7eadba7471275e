#include <sys/stat.h>

#include "submission/bounds.hpp"
#include "submission/fixture.hpp"
#include "support/errors.hpp"

namespace cugrade::submission {
namespace {

using Folder = SubmissionTest;

TEST_F(Folder, TakesOnlyTheWantedFile) {
  const Snapshot snapshot = snapshot_with({{"add.cu", answer}, {"scratch.cu", "x"}, {"Makefile", "all:"}});
  EXPECT_EQ(snapshot.files, just_the_answer);
  EXPECT_THAT(snapshot.findings, testing::IsEmpty());
  EXPECT_EQ(snapshot.commit, "");
}

TEST_F(Folder, AFileAsPeopleSaveItHasTheCleanFilesDigest) {
  const std::string clean = snapshot_with(just_the_answer).digest;
  for (const FileSet& files : std::vector<FileSet>{
           {{"add.cu", "\xEF\xBB\xBFint main() {\r\n  return 0;\r\n}\r\n"}},
           {{"add.cu", "int main() {\r  return 0;\r}\r"}},
           {{"lab 3/src/add.cu", answer}, {"lab 3/test.cu", "x"}},
           {{"Add.CU", answer}},
           {{"add.cu.txt", answer}},
           {{"homework (1).cu", answer}, {"notes.txt", "x"}},
           {{"a/add.cu", answer}, {"copy of a/add.cu", answer}},
           {{"add.cu", starter_text}, {"mine/add.cu", answer}},
           {{"a/add.cu", answer}, {"__MACOSX/a/._add.cu", "x"}, {".ipynb_checkpoints/add.cu", "x"}}}) {
    EXPECT_EQ(snapshot_with(files).digest, clean) << files.begin()->first;
  }
  EXPECT_NE(snapshot_with({{"add.cu", answer + "int x;"}}).digest, clean);
}

TEST_F(Folder, SourceCodeInAnyUsualEncodingIsTheCleanFile) {
  using namespace std::string_literals;
  for (const std::string& saved :
       {"//\xe9\r\n"s, "\xFF\xFE/\0/\0\xe9\0\r\0\n\0"s, "\xFE\xFF\0/\0/\0\xe9\0\n"s}) {
    const Snapshot snapshot = snapshot_with({{"add.cu", "#include \"add.h\"\n"}, {"add.h", saved}});
    EXPECT_EQ(snapshot.files.at("add.h"), "//é\n");
    EXPECT_EQ(snapshot_with({{"add.cu", saved}}).files.at("add.cu"), "//é\n");
    EXPECT_TRUE(is_untouched(snapshot_with({{"add.cu", "//é\n"}}), {{"add.cu", saved}}));
  }
}

TEST_F(Folder, DataAndUnknownEncodingsKeepTheirBytes) {
  const FileSet files = {{"add.cu", "// \x81\x8d\n"}, {"table.dat", "%%\xe9\r\n"}};
  EXPECT_EQ(take_snapshot({folder_with(files)}, {"add.cu", "table.dat"}).files, files);
}

TEST_F(Folder, APastedCellLosesItsMagicAndKeepsItsLines) {
  EXPECT_EQ(snapshot_with({{"add.cu", "%%writefile add.cu\r\n" + answer}}).files.at("add.cu"), "\n" + answer);
  EXPECT_EQ(snapshot_with({{"add.cu", "#@title Add\n\n%%cuda\n" + answer}}).files.at("add.cu"),
            "\n\n\n" + answer);
}

TEST_F(Folder, SaysWhichFileItTook) {
  const Snapshot snapshot = snapshot_with({{"src/hw.cu", answer}});
  EXPECT_TRUE(snapshot.usable());
  EXPECT_EQ(snapshot.findings.at(0).message, "src/hw.cu was graded as add.cu.");
  EXPECT_EQ(snapshot.original_paths.at("add.cu"), "src/hw.cu");
}

TEST_F(Folder, NamesBothOfTwoCandidates) {
  EXPECT_EQ(refusal_in(snapshot_with({{"one.cu", answer}, {"two.cu", "x"}})),
            "Both one.cu and two.cu could be your add.cu.");
  EXPECT_EQ(refusal_in(snapshot_with({{"add.cu", starter_text}, {"a/add.cu", answer}, {"b/add.cu", "x"}})),
            "Both a/add.cu and b/add.cu could be your add.cu.");
}

TEST_F(Folder, SaysWhatItFoundInstead) {
  EXPECT_EQ(refusal_in(snapshot_with({{"report.pdf", "x"}})),
            "There is no add.cu in the submission, which holds report.pdf.");
  EXPECT_THAT(refusal_in(snapshot_with({{"add.cu", std::string("i\0n\0", 4)}})), HasSubstr("UTF-16"));
  EXPECT_THROW(snapshot_of(place("absent")), InputError);
}

TEST_F(Folder, ALoneFileStandsForOnlyOneOfTwo) {
  const std::vector<std::string> wanted = {"add.cu", "scale.cu"};
  EXPECT_FALSE(take_snapshot({folder_with({{"x.cu", answer}})}, wanted).usable());
  EXPECT_EQ(take_snapshot({folder_with({{"x.cu", "x"}, {"add.cu", answer}})}, wanted).files.at("scale.cu"),
            "x");
}

TEST_F(Folder, AnUntouchedStarterIsTakenAndRecognised) {
  const FileSet starter = {{"add.cu", starter_text}};
  EXPECT_TRUE(is_untouched(snapshot_with({{"add.cu", "//  TODO\r\n\r\n"}, {"scratch.cu", answer}}), starter));
  EXPECT_TRUE(is_untouched(snapshot_with({{"renamed.cu", starter_text}}), starter));
  EXPECT_FALSE(is_untouched(snapshot_with(just_the_answer), starter));
}

TEST_F(Folder, OwnHeadersComeAlong) {
  const Snapshot snapshot = snapshot_with(
      {{"src/add.cu",
        "#include \"stdio.h\"\n # include \"Check.h\" // x\n#include \"..\\common\\timer.h\"\n"},
       {"src/check.h", "#include \"deep/more.cuh\"\r\n"},
       {"src/deep/more.cuh", "#include \"../Check.h\"\n"},
       {"common/timer.h", "timer"},
       {"src/unused.h", "x"}});
  EXPECT_EQ(snapshot.files,
            (FileSet{{"add.cu", "#include \"stdio.h\"\n # include \"Check.h\" // x\n#include \"timer.h\"\n"},
                     {"Check.h", "#include \"deep/more.cuh\"\n"},
                     {"deep/more.cuh", "#include \"../Check.h\"\n"},
                     {"timer.h", "timer"}}));
}

TEST_F(Folder, NothingOutsideComesAlong) {
  const Path outside = folder_with({{"add.cu", answer}, {"secret.h", "secret"}});
  const Path folder = folder_with({{"add.cu",
                                    "#include \"link.h\"\n#include \"door/secret.h\"\n#include \"pipe.h\"\n"
                                    "#include \"../folder1/secret.h\"\n#include \"" +
                                        (outside / "secret.h").string() + "\"\n"}});
  create_symlink(outside / "secret.h", folder / "link.h");
  create_symlink(outside, folder / "door");
  ASSERT_EQ(mkfifo((folder / "pipe.h").c_str(), 0600), 0);
  EXPECT_EQ(snapshot_of(folder).files.size(), 1);

  remove(folder / "add.cu");
  create_symlink(outside / "add.cu", folder / "add.cu");
  EXPECT_EQ(refusal_in(snapshot_of(folder)),
            "There is no add.cu in the submission, which holds no regular files.");
}

TEST_F(Folder, ANamedFileBringsItsHeadersButNotItsNeighbours) {
  const std::string text = "#include \"check.h\"\n#include \"other.cu\"\n";
  const Path folder =
      folder_with({{"mine.cu", text}, {"add.cu", answer}, {"other.cu", answer}, {"check.h", "x"}});
  EXPECT_EQ(snapshot_of(folder / "mine.cu").files, (FileSet{{"add.cu", text}, {"check.h", "x"}}));
}

TEST_F(Folder, ANamedFileMayIncludeANeighbourButIsNeverReplacedByOne) {
  const std::string text = "#include \"other.cu\"\n";
  const Path folder = folder_with({{"mine.cu", text}, {"add.cu", answer}, {"other.cu", "x"}});
  EXPECT_EQ(take_snapshot({.location = folder / "mine.cu", .may_include_neighbours = true}, {"add.cu"}).files,
            (FileSet{{"add.cu", text}, {"other.cu", "x"}}));
}

TEST_F(Folder, AMacroMayNameWhatIsIncluded) {
  const FileSet wanted = {
      {"add.cu",
       "#define KERNEL \"v2.cu\"\n#define TILES <tiles.h>\n#define NAME \"v1.cu\"\n#include KERNEL\n"},
      {"v2.cu", "x"},
      {"tiles.h", "y"}};
  FileSet all = wanted;
  all.insert({{"v1.cu", "z"}, {"other.h", "z"}});
  EXPECT_EQ(snapshot_with(all).files, wanted);
}

TEST_F(Folder, ANameThatOnlyThePreprocessorKnowsBringsTheHeadersBesideIt) {
  const FileSet wanted = {{"add.cu", "#define TEXT(x) #x\n#include TEXT(tiles.h)\n"}, {"tiles.h", "y"}};
  FileSet all = wanted;
  all.insert({{"v1.cu", "z"}, {"old/other.h", "z"}});
  EXPECT_EQ(snapshot_with(all).files, wanted);
}

TEST_F(Folder, RefusesPastItsLimits) {
  const Path folder = folder_with({{"add.cu", ""}});
  resize_file(folder / "add.cu", std::uintmax_t{100} << 30);
  EXPECT_EQ(refusal_in(snapshot_of(folder)), "add.cu is larger than the limit of 4 MB.");

  FileSet chain = {{"add.cu", "#include \"0.h\"\n"}};
  for (std::size_t i = 0; i < most::snapshot_files; ++i)
    chain[std::to_string(i) + ".h"] = "#include \"" + std::to_string(i + 1) + ".h\"\n";
  EXPECT_THAT(refusal_in(snapshot_with(chain)), HasSubstr("more than the limit of 200 files"));
}

}  // namespace
}  // namespace cugrade::submission
