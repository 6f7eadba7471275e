#pragma once

#include <string_view>
#include <vector>

namespace cugrade {

struct IncludedName {
  /// A view into the code.
  std::string_view spelling;
  bool is_quoted = false;
};

struct IncludeLines {
  /// In the order of the code.
  std::vector<IncludedName> names;
  /// Some `#include MACRO` takes its name from elsewhere.
  bool has_unknown_name = false;
};

/// What the code may include, in any branch. The value of `#define MACRO "name"` counts if the code has
/// `#include MACRO`, or if it names a header, which another file may include in that way.
IncludeLines include_lines_of(std::string_view code);

}  // namespace cugrade
