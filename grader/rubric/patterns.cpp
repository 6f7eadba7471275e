#include "rubric/patterns.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstring>

#include "support/errors.hpp"

namespace cugrade {
namespace {

// Folders count too, so that links which lead in a circle end here.
constexpr std::size_t most_entries_of_a_folder = 10'000;

std::vector<std::string> entries_of(const Path& root, const Path& folder) {
  std::vector<std::string> entries;
  if (std::error_code missing; !is_directory(root / folder, missing)) return entries;
  for (const auto& entry : std::filesystem::directory_iterator(root / folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && !name.ends_with('~')) entries.push_back(folder / name);
  }
  std::ranges::sort(entries, [](const std::string& one, const std::string& other) {
    return strverscmp(one.c_str(), other.c_str()) < 0;
  });
  return entries;
}

}  // namespace

std::string read_pattern(const Field& field) {
  Path path = Path(field.text()).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  if (path.empty() || path.is_absolute() || *path.begin() == ".." || path == ".")
    field.reject(fmt::format("'{}' must name a file or a folder, inside its folder", field.text()));
  if (path.native().find("**") != std::string::npos)
    field.reject("a pattern cannot hold **; name the folder, which takes all that is below it");
  return path;
}

std::vector<std::string> paths_matching(const Path& root, const std::string& pattern) {
  if (std::error_code missing; exists(root / pattern, missing)) return {pattern};
  std::vector<std::string> found = {""};
  for (const Path& part : Path(pattern)) {
    std::vector<std::string> deeper;
    for (const std::string& folder : found) {
      for (std::string& entry : entries_of(root, folder)) {
        if (fnmatch(part.c_str(), Path(entry).filename().c_str(), 0) == 0) deeper.push_back(std::move(entry));
      }
    }
    found = std::move(deeper);
  }
  return found;
}

std::vector<std::string> files_at(const Path& root, const std::string& path) {
  std::vector<std::string> found = {path};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (std::string& entry : entries_of(root, found[next])) found.push_back(std::move(entry));
    if (found.size() > most_entries_of_a_folder) {
      throw InputError(
          fmt::format("{} holds more than {} files and folders; name fewer, or pack them into one",
                      (root / path).string(), most_entries_of_a_folder));
    }
  }
  std::erase_if(found, [&](const std::string& name) {
    std::error_code missing;
    return !is_regular_file(root / name, missing);
  });
  return found;
}

}  // namespace cugrade
