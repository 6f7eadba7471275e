#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace cugrade::submission {

class Contents;

/// What a submission holds beside the files that are graded.
struct Leftovers {
  /// As they were handed in, archives and notebooks whole.
  FileSet files;
  /// The text of those that may be source code, also within archives and notebooks.
  FileSet sources;
  /// Those that did not fit within the limit on `files`.
  std::vector<std::string> too_large;
  /// Why some part that may hold source code could not be read; else empty.
  std::string trouble;
};

/// `graded` has the path in `contents` of each file that is graded.
Leftovers leftovers_in(Contents& contents, const std::map<std::string, std::string>& graded);

}  // namespace cugrade::submission
