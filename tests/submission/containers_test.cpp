#include <archive.h>
#include <archive_entry.h>

#include <random>

#include "submission/bounds.hpp"
#include "submission/fixture.hpp"

namespace cugrade::submission {
namespace {

/// A content that starts with "->" makes a symbolic link, and `copies` repeats each content.
std::string packed(const FileSet& files, const char* extension, std::size_t copies = 1) {
  std::string bytes(4 << 20, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_filter_by_ext(writer, extension);
  archive_write_set_options(writer, "compression-level=1");
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [path, content] : files) {
    archive_entry* entry = archive_entry_new();
    const bool link = content.starts_with("->");
    archive_entry_set_pathname(entry, path.c_str());
    archive_entry_set_mode(entry, (link ? AE_IFLNK : AE_IFREG) | 0644);
    if (link) archive_entry_set_symlink(entry, content.c_str() + 2);
    archive_entry_set_size(entry, link ? 0 : content.size() * copies);
    archive_write_header(writer, entry);
    for (std::size_t i = 0; i < copies && !link; ++i)
      archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  EXPECT_EQ(archive_write_free(writer), ARCHIVE_OK);
  return bytes.substr(0, size);
}

/// Each source is JSON: a string, or a list of them.
std::string notebook_of(const std::vector<std::string>& sources) {
  std::string json =
      R"({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "%%writefile add.cu\nprose"})";
  for (const std::string& source : sources)
    json += R"(, {"cell_type": "code", "outputs": [], "source": )" + source + "}";
  return json + "]}";
}

const std::string answer_as_json = R"(int main() {\n  return 0;\n})";

class Container : public SubmissionTest {
 protected:
  Snapshot snapshot_of_file(const std::string& name, const std::string& bytes) {
    return snapshot_of(folder_with({{name, bytes}}) / name);
  }
};

TEST_F(Container, EachKindOfArchiveGivesTheCleanFile) {
  for (const char* name : {"lab.zip", "lab.tar", "lab.tar.gz", "lab.tar.xz", "lab.7z"}) {
    EXPECT_EQ(snapshot_of_file(name, packed({{"./lab/add.cu", answer}, {"lab/a.out", "x"}}, name)).files,
              just_the_answer)
        << name;
  }
  EXPECT_EQ(
      snapshot_of_file("LAB.ZIP", packed({{"Jos\xC3\xA9\\add.cu", answer}, {"x.cu", "x"}}, ".zip")).files,
      just_the_answer);
}

TEST_F(Container, ArchivesNestTwoDeep) {
  const std::string two = packed({{"inner.zip", packed(just_the_answer, ".zip")}}, ".zip");
  const Snapshot snapshot = snapshot_with({{"outer.zip", two}});
  EXPECT_EQ(snapshot.original_paths.at("add.cu"), "outer.zip/inner.zip/add.cu");
  EXPECT_EQ(refusal_in(snapshot_of_file("a.zip", packed({{"b.zip", two}}, ".zip"))),
            "a.zip/b.zip/inner.zip lies more than 2 archives deep.");
}

TEST_F(Container, PathsAndLinksLeadNowhere) {
  const Path outside = folder_with(just_the_answer);
  const Snapshot snapshot =
      snapshot_of_file("lab.tar", packed({{"add.cu", "->" + (outside / "add.cu").string()},
                                          {"../escaped.cu", "x"},
                                          {(outside / "new").string(), "x"}},
                                         ".tar"));
  EXPECT_THAT(refusal_in(snapshot), HasSubstr("There is no add.cu"));
  EXPECT_FALSE(exists(place("escaped.cu")) || exists(outside / "new"));
}

TEST_F(Container, RefusesBombs) {
  EXPECT_EQ(refusal_in(snapshot_of_file(
                "bomb.zip",
                packed({{"a", std::string(1 << 20, 'a')}, {"b", std::string(1 << 20, 'b')}}, ".zip", 129))),
            "bomb.zip unpacks to more than the limit of 256 MB.");
  FileSet many;
  for (std::size_t i = 0; i <= most::entries; ++i) many[std::to_string(i)] = "";
  EXPECT_EQ(refusal_in(snapshot_of_file("many.tgz", packed(many, ".tgz"))),
            "The submission holds more than 20000 files and folders.");
  EXPECT_THAT(refusal_in(snapshot_of_file("deep.ipynb", std::string(3'000'000, '['))),
              HasSubstr("limit of 2000000 values"));
}

TEST_F(Container, DamageIsAFindingOrHarmless) {
  std::mt19937 random(1);
  const std::string zip = packed(just_the_answer, ".zip");
  int refused = 0;
  for (int round = 0; round < 200; ++round) {
    std::string damaged = zip;
    damaged[random() % damaged.size()] ^= static_cast<char>(1 + random() % 255);
    const Snapshot snapshot = snapshot_of_file("lab.zip", damaged);
    refused += snapshot.usable() ? 0 : 1;
    EXPECT_TRUE(!snapshot.usable() || snapshot.files == just_the_answer) << round;
  }
  EXPECT_GT(refused, 0);
  EXPECT_THAT(refusal_in(snapshot_of_file("lab.zip", "<html>")), HasSubstr("lab.zip cannot be unpacked"));
}

TEST_F(Container, EachNotebookMagicGivesTheCleanFile) {
  for (const char* magic :
       {"%%writefile add.cu", "\\n%%writefile \\\"/content/my lab.cu\\\"", "#@title Add\\n%%writefile add.cu",
        "# @title A {run: 'auto'}\\r\\n\\n  # mine\\nn = 3 #@param\\n%%time\\n%%cuda", "%%file ./src/add.cu",
        "%%cuda", "%%cu -t", "%%cuda -n add.cu", "%%cuda -a \\\"--x\\\"",
        "%%cuda_group_save --group=lab --name 'add.cu'"}) {
    const std::string cell = std::string("[\"") + magic + "\\n\", \"" + answer_as_json + "\"]";
    EXPECT_EQ(snapshot_of_file("lab.ipynb", notebook_of({"\"!nvcc add.cu\"", "[]", cell})).files,
              just_the_answer)
        << magic;
  }
}

TEST_F(Container, CellsRunInOrder) {
  const Snapshot snapshot = snapshot_of_file(
      "lab.ipynb", "\xEF\xBB\xBF" + notebook_of({R"("%%writefile add.cu\nold")",
                                                 R"("%%writefile add.cu\n#include \"u.h\"")",
                                                 R"("%%writefile -a add.cu\nmore")", R"("%%cuda\nhello")",
                                                 R"("%%cuda_group_save -g shared -n u.h\nu")"}));
  EXPECT_EQ(snapshot.files, (FileSet{{"add.cu", "#include \"u.h\"\nmore\n"}, {"u.h", "u\n"}}));
}

TEST_F(Container, NotebookTroubleNamesItsCause) {
  EXPECT_EQ(refusal_in(snapshot_of_file("lab.ipynb", notebook_of({R"("%%cuda\none")", R"("%%cuda\ntwo")"}))),
            "Both lab.ipynb/cell-2.cu and lab.ipynb/cell-3.cu could be your add.cu.");
  for (const std::string& text : {std::string("<html>"), std::string("{}"), notebook_of({"[1]"})}) {
    EXPECT_THAT(refusal_in(snapshot_of_file("lab.ipynb", text)),
                HasSubstr("lab.ipynb is not a Jupyter notebook"));
  }
}

TEST_F(Container, WhicheverOfFileAndNotebookWasEditedIsGraded) {
  const std::string edited = notebook_of({"\"%%writefile add.cu\\n" + answer_as_json + "\""});
  const std::string untouched = notebook_of({R"("%%writefile add.cu\n// TODO")"});
  EXPECT_EQ(snapshot_with({{"add.cu", starter_text}, {"lab.ipynb", edited}}).files, just_the_answer);
  EXPECT_EQ(snapshot_with({{"add.cu", answer}, {"lab.ipynb", untouched}}).files, just_the_answer);
  EXPECT_EQ(snapshot_with({{"renamed.cu", answer}, {"lab.ipynb", untouched}}).files, just_the_answer);
}

}  // namespace
}  // namespace cugrade::submission
