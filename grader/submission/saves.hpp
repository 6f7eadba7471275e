#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace cugrade::submission {

/// Notices that a submission's sources were saved, in place or by a rename. It compares their dates, because
/// inotify sees no change from another machine: none on NFS, on WSL's Windows drives or in some containers.
class SaveWatcher {
 public:
  /// `location` is a folder or a file.
  SaveWatcher(const Path& location, std::vector<std::string> wanted_files);

  /// Whether any differs from the last call. The caller sets the pace, but a large folder is listed less
  /// often.
  bool has_changed();

 private:
  void list_sources();
  std::string stamp() const;

  Path folder_;
  std::vector<std::string> wanted_;
  std::vector<std::string> sources_;
  std::chrono::steady_clock::time_point next_listing_;
  std::string stamp_;
};

}  // namespace cugrade::submission
