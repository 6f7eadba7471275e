#include "grading/staff_folders.hpp"

#include <deque>

namespace cugrade::grading {
namespace {

namespace fs = std::filesystem;

bool has(const Path& folder, const Path& name) {
  std::error_code unreadable;
  return exists(folder / name, unreadable);
}

bool is_a_class(const Path& folder) { return has(folder, "class.json"); }

/// A handout's course has neither references nor hidden tests.
bool is_a_private_course(const Path& folder) {
  if (!has(folder, "assignments") || !has(folder, "starter")) return false;
  std::error_code unreadable;
  for (const auto& assignment : fs::directory_iterator(folder / "assignments", unreadable)) {
    if (has(assignment, "hidden_test.cpp")) return true;
  }
  return has(folder, "reference");
}

}  // namespace

bool is_for_staff_only(const Path& path) {
  std::error_code unreadable;
  for (Path folder = weakly_canonical(absolute(path), unreadable); folder.has_relative_path();
       folder = folder.parent_path()) {
    const bool is_secret_part = folder.filename() == "reference" || folder.filename() == "assignments";
    if (is_a_class(folder) || (is_secret_part && is_a_private_course(folder.parent_path()))) return true;
  }
  return false;
}

bool holds_staff_files(const Path& folder) {
  constexpr std::size_t most_folders = 5000;
  if (is_for_staff_only(folder)) return true;
  std::deque<Path> found = {folder};
  for (std::size_t next = 0; next < std::min(found.size(), most_folders); ++next) {
    const Path here = found[next];
    if (is_a_class(here) || is_a_private_course(here)) return true;
    std::error_code unreadable;
    for (fs::directory_iterator entry(here, unreadable), end;
         !unreadable && entry != end && found.size() < most_folders; entry.increment(unreadable)) {
      std::error_code gone;
      if (!entry->is_symlink(gone) && entry->is_directory(gone) && entry->path().filename() != ".git")
        found.push_back(*entry);
    }
  }
  return false;
}

}  // namespace cugrade::grading
