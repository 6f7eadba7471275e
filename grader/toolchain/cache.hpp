#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "support/files.hpp"

namespace cugrade::toolchain {

/// Folders of built files by key, shared by threads, processes and hosts. An entry appears whole, by one
/// rename, and never changes; one whose files are damaged is made again. Nothing is locked across processes,
/// so a suspended one blocks nobody.
class Cache {
 public:
  /// $XDG_CACHE_HOME/cugrade, or ~/.cache/cugrade.
  Cache();
  explicit Cache(Path folder, std::uintmax_t capacity_mb = 1024);

  std::optional<Path> find(std::string_view key) const;

  /// The entry's folder. If there is none, `fill` writes its files into an empty folder first; if that
  /// throws, nothing is kept. Threads that want the same key share one `fill`.
  Path find_or_make(std::string_view key, const std::function<void(const Path& folder)>& fill) const;

  /// Removes the entries used longest ago until the rest fit, but none used in the last hour.
  /// `find_or_make` does this now and then.
  void trim() const;

  const Path& folder() const { return folder_; }

 private:
  Path folder_;
  std::uintmax_t capacity_mb_;
};

}  // namespace cugrade::toolchain
