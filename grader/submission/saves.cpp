#include "submission/saves.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <set>
#include <utility>

#include "submission/tree.hpp"

namespace cugrade::submission {
namespace {

/// So listing takes a fiftieth of a core at most.
constexpr int rest_per_listing = 50;

}  // namespace

SaveWatcher::SaveWatcher(const Path& location, std::vector<std::string> wanted_files)
    : folder_(location), wanted_(std::move(wanted_files)) {
  if (!is_directory(location)) {
    folder_ = absolute(location).parent_path();
    wanted_ = {location.filename()};
  }
  has_changed();
}

bool SaveWatcher::has_changed() {
  if (const auto start = std::chrono::steady_clock::now(); start >= next_listing_) {
    list_sources();
    next_listing_ = start + (std::chrono::steady_clock::now() - start) * rest_per_listing;
  }
  const std::string before = std::exchange(stamp_, stamp());
  return before != stamp_;
}

void SaveWatcher::list_sources() try {
  sources_ = folder_tree(folder_)->paths();
  std::erase_if(sources_,
                [](const std::string& path) { return !is_source(path) && type_of(path) == FileType::other; });
} catch (const RejectSubmission&) {
  // In a folder too large to search, only the wanted names are graded.
} catch (const std::filesystem::filesystem_error&) {
  // A folder went while it was listed; the next listing will see that.
}

std::string SaveWatcher::stamp() const {
  std::set<std::string> paths(wanted_.begin(), wanted_.end());
  paths.insert(sources_.begin(), sources_.end());
  std::string stamp;
  for (const std::string& path : paths) {
    struct stat file {};
    if (stat((folder_ / path).c_str(), &file) != 0) continue;
    stamp += fmt::format("{} {} {} {}.{}\n", path, file.st_ino, file.st_size, file.st_mtim.tv_sec,
                         file.st_mtim.tv_nsec);
  }
  return stamp;
}

}  // namespace cugrade::submission
