#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rubric/assignment.hpp"

namespace cugrade {

/// A folder with `assignments/`, `starter/` and `reference/`.
class Course {
 public:
  explicit Course(const Path& root);

  /// The course at or above `folder`, if any.
  static std::optional<Course> nearest_to(const Path& folder);

  const Path& root() const { return root_; }
  /// Sorted.
  std::vector<std::string> assignment_names() const;
  Assignment load(std::string_view name) const;

 private:
  Path root_;
};

}  // namespace cugrade
