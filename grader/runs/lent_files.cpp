#include "runs/lent_files.hpp"

#include <iterator>
#include <set>

#include "support/digest.hpp"

namespace cugrade::runs {

namespace fs = std::filesystem;

LentFiles data_of(const Assignment& assignment) {
  LentFiles files;
  for (const std::string& name : assignment.data) files[name] = assignment.starter_folder / name;
  return files;
}

std::vector<Path> places_of(const LentFiles& files) {
  std::map<Path, std::set<Path>> by_folder;
  for (const auto& [name, path] : files) {
    if (path.empty()) continue;
    const Path real = fs::canonical(path);
    by_folder[real.parent_path()].insert(real);
  }
  std::vector<Path> places;
  for (const auto& [folder, lent] : by_folder) {
    std::error_code unreadable;
    if (std::distance(fs::directory_iterator(folder, unreadable), {}) == std::ssize(lent)) {
      places.push_back(folder);
    } else {
      places.insert(places.end(), lent.begin(), lent.end());
    }
  }
  return places;
}

void link_into(const Path& folder, const LentFiles& files) {
  for (const auto& [name, path] : files) {
    const Path link = folder / name;
    create_directories(link.parent_path());
    if (!path.empty() && !exists(link)) create_symlink(fs::canonical(path), link);
  }
}

std::string stamp_of_all(const LentFiles& files) {
  Digest digest;
  for (const auto& [name, path] : files) digest.add(name).add(stamp_of(path));
  return digest.hex();
}

}  // namespace cugrade::runs
