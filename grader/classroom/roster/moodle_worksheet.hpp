#pragma once

// The grading worksheet of a Moodle assignment. Its headings are in the teacher's language. English ones are
// read; otherwise the columns are known by their order and by what they hold:
//
//   identifier, [name, address...], status, [group], grade, maximum, ..., submitted, ..., graded, [comments]

#include <optional>
#include <string>
#include <vector>

#include "classroom/roster/roster.hpp"
#include "classroom/roster/sheet.hpp"

namespace cugrade {

struct MoodleWorksheet {
  /// As Moodle wants them back.
  std::vector<std::string> headings;
  /// Each is as long as `headings`.
  Table rows;
  /// One for each row. They have no `id` yet.
  std::vector<Student> students;
  std::size_t grade_column = 0;
  /// What stands from here on is the staff's own text.
  std::size_t comments_column = 0;
  /// Nothing if the assignment is not graded in points.
  std::optional<double> maximum;
};

/// Nothing unless the table is one. Throws an InputError if it is one, and damaged.
std::optional<MoodleWorksheet> as_moodle_worksheet(const Table& table, const Path& file);

}  // namespace cugrade
