#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace cugrade::toolchain {

/// Which of some files may include which. It goes by the last part of each #include's name, in any branch.
/// A name that only the preprocessor knows may be any header's.
class IncludeGraph {
 public:
  explicit IncludeGraph(const FileSet& files);

  /// Whether another file includes this one.
  bool is_included(const std::string& name) const;
  /// These files, and all that they include at any depth. A name that no file has counts as an #include.
  std::set<std::string> reached_from(const std::vector<std::string>& names) const;

 private:
  struct Include {
    std::string last_part;
    /// The file beside the includer, which the compiler takes before any namesake; else empty.
    std::string file;

    auto operator<=>(const Include&) const = default;
  };

  std::map<std::string, std::set<Include>> includes_;
  std::multimap<std::string, std::string> by_last_part_;
};

}  // namespace cugrade::toolchain
