#pragma once

#include <algorithm>
#include <string>

#include "rubric/fields.hpp"

namespace cugrade {

/// A relative path that cannot leave its folder.
inline std::string read_file_name(const Field& field) {
  const Path name = Path(field.text()).lexically_normal();
  if (name.empty() || name.is_absolute() || *name.begin() == ".." || !name.has_filename() || name == ".") {
    field.reject("'" + field.text() + "' must be the name of a file, inside its folder");
  }
  return name.string();
}

}  // namespace cugrade
