#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "submission/contents.hpp"

namespace cugrade::submission {

/// A folder of an -I option.
struct IncludeFolder {
  /// Relative to the folder of the graded files.
  Path source;
  /// Where the compiler will look for it.
  Path place;
};

struct IncludeRules {
  std::vector<IncludeFolder> folders;
  /// Read before each source, as by nvcc's -include.
  std::vector<std::string> forced;
  /// Set for a program of no assignment, which may include any number of files, from wherever this allows.
  std::function<bool(const Path& file)> may_read;
  /// Files that the course supplies, whose copies are left where they are.
  std::set<std::string> left_out;

  bool is_unbounded() const { return may_read != nullptr; }
};

/// Adds to `files` the student's own files that they include, and to `paths` where each came from. An include
/// that would leave the snapshot, or that uses backslashes, is respelt on its line.
void add_included_files(Contents& contents, const IncludeRules& rules, FileSet& files,
                        std::map<std::string, std::string>& paths);

}  // namespace cugrade::submission
