#include "support/scratch_paths.hpp"

#include <mutex>
#include <set>

namespace cugrade {
namespace {

struct ScratchList {
  std::mutex mutex;
  std::set<Path> paths;
};

/// Never destroyed, because a static object may own a folder.
ScratchList& scratch_list() {
  static auto* const list = new ScratchList;
  return *list;
}

}  // namespace

Path list_scratch_path(const std::function<Path()>& make) {
  const std::lock_guard lock(scratch_list().mutex);
  return *scratch_list().paths.insert(make()).first;
}

void unlist_scratch_path(const Path& path) {
  const std::lock_guard lock(scratch_list().mutex);
  scratch_list().paths.erase(path);
}

std::vector<Path> freeze_scratch_paths() {
  scratch_list().mutex.lock();
  return {scratch_list().paths.begin(), scratch_list().paths.end()};
}

}  // namespace cugrade
