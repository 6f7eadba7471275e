#include "classroom/pages/derived_files.hpp"

#include <gmock/gmock.h>

namespace cugrade::classroom {
namespace {

using testing::Pair;

FileSet after_writing(const Path& root, const FileSet& files) {
  DerivedFiles derived(root);
  for (const auto& [name, content] : files) derived.write(name, content);
  derived.finish();
  FileSet present;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root / "in")) {
    present[entry.path().lexically_relative(root)] =
        entry.is_directory() ? "folder" : read_file(entry.path());
  }
  return present;
}

TEST(DerivedFiles, OursAreReplacedOrRemovedAndStaffsAreKept) {
  const TemporaryFolder folder;
  after_writing(folder.path(), {{"in/ann", "1"}, {"in/bob", "1"}, {"in/cyd/a.cu", "1"}});
  write_files(folder.path(), {{"in/bob", "edited"}, {"in/notes", "added"}});
  EXPECT_THAT(
      after_writing(folder.path(), {{"in/ann", "2"}, {"in/bob", "2"}}),
      testing::ElementsAre(Pair("in/ann", "2"), Pair("in/bob", "2"),
                           Pair(testing::StartsWith("in/bob.edited-"), "edited"), Pair("in/notes", "added")));
}

TEST(DerivedFiles, HaveNoNameThatAnArtifactOrADiskRefuses) {
  const TemporaryFolder folder;
  DerivedFiles derived(folder.path());
  const std::vector<std::string> names = {
      "old|new.h", "old?new.h", "a\nb.h", "a\rb.h", "c:/\"<*>\\.h", "\xff.h", std::string(253, 'x') + ".h"};
  for (const std::string& name : names) derived.write(Path("sources") / name, name);
  std::vector<std::string> contents;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    EXPECT_EQ(entry.path().string().find_first_of("\":<>|*?\r\n\\\xff"), std::string::npos) << entry.path();
    if (entry.is_regular_file()) contents.push_back(read_file(entry.path()));
  }
  EXPECT_THAT(contents, testing::UnorderedElementsAreArray(names));
}

}  // namespace
}  // namespace cugrade::classroom
