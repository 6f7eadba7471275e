#pragma once

#include <map>
#include <string>

#include "support/files.hpp"

namespace cugrade::classroom {

/// Files below a folder that every run writes anew. A list of what was written tells them from staff's: a
/// file that staff added stays, and one that they edited is renamed before it is replaced.
class DerivedFiles {
 public:
  explicit DerivedFiles(Path root);

  /// Under the `portable_path` of that name, since students choose some.
  void write(const Path& wanted_name, const std::string& content);
  /// Removes what an earlier run wrote and this one did not.
  void finish();

 private:
  bool is_as_we_left_it(const Path& name, const std::string& content) const;

  Path root_;
  /// Names to digests.
  std::map<std::string, std::string> earlier_, written_;
};

}  // namespace cugrade::classroom
