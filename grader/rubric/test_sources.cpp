#include "rubric/test_sources.hpp"

#include "support/include_lines.hpp"

namespace cugrade {
namespace {

void add_with_includes(const Path& path, const Path& starter_folder, FileSet& files) {
  if (!is_regular_file(path)) return;
  const auto [entry, is_new] = files.try_emplace(path.lexically_normal());
  if (!is_new) return;
  entry->second = read_file(path);
  for (const auto& [spelling, is_quoted] : include_lines_of(entry->second).names) {
    const bool is_beside = is_quoted && exists(path.parent_path() / spelling);
    add_with_includes((is_beside ? path.parent_path() : starter_folder) / spelling, starter_folder, files);
  }
}

}  // namespace

Path test_file_of(const Assignment& assignment, bool hidden) {
  return assignment.folder / (hidden ? "hidden_test.cpp" : "public_test.cpp");
}

FileSet test_sources_of(const Assignment& assignment, bool hidden) {
  FileSet files;
  add_with_includes(test_file_of(assignment, hidden), assignment.starter_folder, files);
  return files;
}

}  // namespace cugrade
