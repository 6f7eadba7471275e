#pragma once

#include <string>
#include <vector>

#include "classroom/gradebook/standing.hpp"

namespace cugrade::classroom {

enum class Gradebook { d2l, canvas, moodle, blackboard, csv };

inline Names names_of(Gradebook /*tag*/) {
  static constexpr std::string_view names[] = {"d2l", "canvas", "moodle", "blackboard", "csv"};
  return names;
}

/// A CSV file to import. A student who has no grade has an empty cell, or for Canvas and Blackboard no row.
/// One who has a grade and nothing that the LMS would know them by is an InputError. `worksheet` is a file
/// that Moodle or Blackboard gave out.
std::string for_gradebook(Gradebook kind, const Classroom& classroom, const std::vector<Standing>& standings,
                          const Path& worksheet = {});

}  // namespace cugrade::classroom
