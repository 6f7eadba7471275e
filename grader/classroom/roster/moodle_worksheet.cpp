#include "classroom/roster/moodle_worksheet.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <set>

#include "support/text.hpp"

namespace cugrade {
namespace {

using Row = std::vector<std::string>;

/// The identifier, the status, the grade, its maximum, and when it was given.
constexpr std::size_t fewest_columns = 5;

/// The number of "Participant 501"; empty for anything else.
std::string participant_in(const Row& row) {
  if (row.size() < fewest_columns) return "";
  const std::size_t start = row[0].find_last_not_of("0123456789") + 1;
  return start == 0 ? "" : row[0].substr(start);
}

/// With a decimal point or comma.
std::optional<double> points_in(const std::string& cell) {
  if (cell.empty() || std::isdigit(static_cast<unsigned char>(cell[0])) == 0 ||
      cell.find_first_not_of("0123456789.,") != std::string::npos)
    return std::nullopt;
  return std::strtod(replaced(cell, ",", ".").c_str(), nullptr);
}

bool is_an_address(const std::string& cell) { return cell.find('@') != std::string::npos; }

bool is_a_time_or_dash(const std::string& cell) {
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  return cell == "-" || (std::ranges::count_if(cell, is_digit) >= 7 && !points_in(cell) &&
                         cell.find_first_of(":.h") != std::string::npos);
}

/// The last column before `end` for which `holds` is true in every row; 0 if there is none.
std::size_t last_column_where(const Table& rows, std::size_t end, const auto& holds) {
  for (std::size_t column = end - 1; column >= 2; --column) {
    if (std::ranges::all_of(rows, [&](const Row& row) { return holds(row, column); })) return column;
  }
  return 0;
}

/// Under blind marking the second column is the status, which has few values, and there is no address.
bool shows_names(const MoodleWorksheet& sheet) {
  std::set<std::string> second_cells;
  for (const Row& row : sheet.rows) {
    if (std::any_of(row.begin(), row.begin() + sheet.grade_column, is_an_address)) return true;
    second_cells.insert(row[1]);
  }
  return sheet.grade_column > 2 && 5 * second_cells.size() > 4 * sheet.rows.size();
}

}  // namespace

std::vector<Student> MoodleWorksheet::students() const {
  const bool has_names = shows_names(*this);
  std::vector<Student> students;
  for (const Row& row : rows) {
    Student& student = students.emplace_back();
    student.name = has_names ? row[1] : row[0];
    student.participant = participant_in(row);
    for (std::size_t column = 2; column < grade_column; ++column) {
      const std::string& cell = row[column];
      if (is_an_address(cell)) {
        student.email = cell;
      } else if (!cell.empty()) {
        student.groups.push_back(cell);
      }
    }
    const auto submitted =
        std::find_if(row.begin() + grade_column + 2, row.begin() + graded_column, is_a_time_or_dash);
    if (submitted != row.begin() + graded_column) student.submitted = *submitted;
  }
  return students;
}

std::optional<MoodleWorksheet> as_moodle_worksheet(const Table& table) {
  const auto is_a_participant = [](const Row& row) { return !participant_in(row).empty(); };
  const auto first = std::ranges::find_if(table, is_a_participant);
  if (first == table.begin() || first == table.end()) return std::nullopt;
  MoodleWorksheet sheet{.headings = *(first - 1)};
  const std::size_t width = sheet.headings.size();
  const auto is_damaged = [](const Row& row) { return row.empty(); };
  if (width < fewest_columns || std::any_of(first, table.end(), is_damaged)) return std::nullopt;
  std::copy_if(first, table.end(), std::back_inserter(sheet.rows), is_a_participant);
  for (Row& row : sheet.rows) row.resize(width);

  sheet.graded_column = last_column_where(
      sheet.rows, width, [](const Row& row, std::size_t column) { return is_a_time_or_dash(row[column]); });
  if (sheet.graded_column == 0) return std::nullopt;
  const std::size_t maximum =
      last_column_where(sheet.rows, sheet.graded_column, [&](const Row& row, std::size_t column) {
        const std::optional<double> points = points_in(row[column]);
        return points && points == points_in(sheet.rows[0][column]) &&
               (row[column - 1].empty() || points_in(row[column - 1]));
      });
  if (maximum < 3) return std::nullopt;
  sheet.grade_column = maximum - 1;
  sheet.maximum = points_in(sheet.rows[0][maximum]).value();
  return sheet;
}

}  // namespace cugrade
