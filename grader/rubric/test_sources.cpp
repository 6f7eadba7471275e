#include "rubric/test_sources.hpp"

#include "support/text.hpp"

namespace cugrade {
namespace {

void add_with_includes(const Path& path, const Path& starter_folder, FileSet& files) {
  if (!is_regular_file(path)) return;
  const auto [entry, is_new] = files.try_emplace(path.lexically_normal());
  if (!is_new) return;
  entry->second = read_file(path);
  for (const std::string_view line : lines_of(entry->second)) {
    const std::string_view quoted = included_name(line, "\"\""), angled = included_name(line, "<>");
    const bool is_beside = !quoted.empty() && exists(path.parent_path() / quoted);
    add_with_includes((is_beside ? path.parent_path() : starter_folder) / (quoted.empty() ? angled : quoted),
                      starter_folder, files);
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
