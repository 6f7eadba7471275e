#pragma once

// The grading worksheet of a Moodle assignment. Its headings are in the teacher's language, so its columns
// are known by their order and by what they hold:
//
//   identifier, [name, address...], status, [group], grade, maximum, ..., submitted, ..., graded, [comments]

#include <optional>
#include <string>
#include <vector>

#include "classroom/roster/roster.hpp"
#include "classroom/roster/sheet.hpp"

namespace cugrade {

struct MoodleWorksheet {
  std::vector<std::string> headings;
  /// Each is as long as `headings`.
  Table rows;
  std::size_t grade_column = 0;
  /// "Last modified (grade)". What follows it is the staff's own text.
  std::size_t graded_column = 0;
  double maximum = 0;

  /// One for each row. They have no `id` yet.
  std::vector<Student> students() const;
};

/// Nothing unless the table is the worksheet of an assignment that is graded in points.
std::optional<MoodleWorksheet> as_moodle_worksheet(const Table& table);

}  // namespace cugrade
