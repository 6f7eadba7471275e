#include "classroom/roster/moodle_worksheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <set>

#include "classroom/roster/spelling.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

using Row = std::vector<std::string>;

/// The identifier, the status, the grade, its maximum, and when it was given.
constexpr std::size_t fewest_columns = 5;
constexpr std::size_t no_column = SIZE_MAX;
/// Moodle takes a worksheet back only with these, letter for letter.
constexpr const char* required_headings[] = {"Identifier", "Grade", "Last modified (grade)"};

/// The number of "Participant 501"; empty for anything else.
std::string participant_in(const std::string& cell) {
  const std::size_t start = cell.find_last_not_of("0123456789") + 1;
  return start == 0 ? "" : cell.substr(start);
}

/// With a decimal point or comma, or an exponent from a spreadsheet.
std::optional<double> points_in(const std::string& cell) {
  if (cell.empty() || std::isdigit(static_cast<unsigned char>(cell[0])) == 0) return std::nullopt;
  const std::string text = replaced(cell, ",", ".");
  char* end = nullptr;
  const double points = std::strtod(text.c_str(), &end);
  return *end == '\0' ? std::optional(points) : std::nullopt;
}

bool is_an_address(const std::string& cell) { return cell.find('@') != std::string::npos; }

bool is_a_time_or_dash(const std::string& cell) {
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  return cell == "-" || (std::ranges::count_if(cell, is_digit) >= 7 && !points_in(cell) &&
                         cell.find_first_of(":.h") != std::string::npos);
}

std::size_t column_headed(const Row& headings, std::string_view heading) {
  const auto found = std::ranges::find(headings, letters_of(heading), letters_of);
  return found == headings.end() ? no_column : found - headings.begin();
}

bool is_english_header(const Row& row) {
  return std::ranges::all_of(required_headings,
                             [&](const char* heading) { return column_headed(row, heading) != no_column; });
}

/// Leaves out titles, totals and the like.
Table participants_among(Table::const_iterator first, Table::const_iterator end, std::size_t width,
                         std::size_t identifier) {
  Table rows;
  std::copy_if(first, end, std::back_inserter(rows), [&](const Row& row) {
    return row.size() >= fewest_columns && identifier < row.size() &&
           !participant_in(row[identifier]).empty();
  });
  for (Row& row : rows) row.resize(width);
  return rows;
}

MoodleWorksheet read_by_headings(Table::const_iterator header, Table::const_iterator end) {
  MoodleWorksheet sheet{.headings = *header};
  const auto column = [&](std::string_view heading) { return column_headed(sheet.headings, heading); };
  for (const char* heading : required_headings) sheet.headings[column(heading)] = heading;
  sheet.rows = participants_among(header + 1, end, header->size(), column("Identifier"));
  sheet.grade_column = column("Grade");
  sheet.comments_column = column("Feedback comments") == header->size() - 1 ? header->size() - 1 : no_column;
  sheet.students.resize(sheet.rows.size());
  const auto read = [&](std::string_view heading, const auto& take) {
    const std::size_t at = column(heading);
    for (std::size_t row = 0; at != no_column && row < sheet.rows.size(); ++row) {
      if (!sheet.rows[row][at].empty()) take(sheet.students[row], sheet.rows[row][at]);
    }
  };
  read("Identifier", [](Student& student, const std::string& cell) {
    student.participant = participant_in(cell);
    student.name = cell;
  });
  for (const auto& [heading, field] : {std::pair{"Full name", &Student::name},
                                       {"Username", &Student::username},
                                       {"ID number", &Student::number},
                                       {"Email address", &Student::email},
                                       {"Last modified (submission)", &Student::submitted}}) {
    read(heading, [field = field](Student& student, const std::string& cell) { student.*field = cell; });
  }
  read("Group", [](Student& student, const std::string& cell) { student.groups = {cell}; });
  read("Maximum Grade", [&](Student&, const std::string& cell) {
    if (!sheet.maximum) sheet.maximum = points_in(cell);
  });
  return sheet;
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

std::vector<Student> students_by_position(const MoodleWorksheet& sheet) {
  const bool has_names = shows_names(sheet);
  std::vector<Student> students;
  for (const Row& row : sheet.rows) {
    Student& student = students.emplace_back();
    student.name = has_names ? row[1] : row[0];
    student.participant = participant_in(row[0]);
    // Any of these may be the group.
    for (std::size_t column = 2; column < sheet.grade_column; ++column) {
      const std::string& cell = row[column];
      if (is_an_address(cell)) {
        student.email = cell;
      } else if (!cell.empty()) {
        student.groups.push_back(cell);
      }
    }
    const auto graded = row.begin() + sheet.comments_column - 1;
    const auto submitted = std::find_if(row.begin() + sheet.grade_column + 2, graded, is_a_time_or_dash);
    if (submitted != graded) student.submitted = *submitted;
  }
  return students;
}

std::optional<MoodleWorksheet> read_by_position(const Table& table) {
  const auto header = std::ranges::find_if(table, [](const Row& row) {
    return row.size() >= fewest_columns && std::count(row.begin(), row.begin() + fewest_columns, "") == 0;
  });
  if (header == table.end() || !participant_in(header->front()).empty()) return std::nullopt;
  MoodleWorksheet sheet{.headings = *header,
                        .rows = participants_among(header + 1, table.end(), header->size(), 0)};
  if (sheet.rows.empty()) return std::nullopt;
  const std::size_t graded =
      last_column_where(sheet.rows, header->size(),
                        [](const Row& row, std::size_t column) { return is_a_time_or_dash(row[column]); });
  if (graded == 0) return std::nullopt;
  const std::size_t maximum = last_column_where(sheet.rows, graded, [&](const Row& row, std::size_t column) {
    const std::optional<double> points = points_in(row[column]);
    return points && points == points_in(sheet.rows[0][column]) &&
           (row[column - 1].empty() || points_in(row[column - 1]));
  });
  if (maximum < 3) return std::nullopt;
  sheet.grade_column = maximum - 1;
  sheet.comments_column = graded + 1;
  sheet.maximum = points_in(sheet.rows[0][maximum]);
  sheet.students = students_by_position(sheet);
  return sheet;
}

/// A roster whose usernames end in digits may look like one, but these all begin with the same word.
bool has_moodles_identifiers(const MoodleWorksheet& sheet) {
  const auto word_in = [](const Row& row) {
    return row[0].substr(0, row[0].size() - participant_in(row[0]).size());
  };
  return std::ranges::all_of(sheet.rows,
                             [&](const Row& row) { return word_in(row) == word_in(sheet.rows[0]); });
}

}  // namespace

std::optional<MoodleWorksheet> as_moodle_worksheet(const Table& table, const Path& file) {
  const auto header = std::ranges::find_if(table, is_english_header);
  const bool is_english = header != table.end();
  std::optional<MoodleWorksheet> sheet =
      is_english ? read_by_headings(header, table.end()) : read_by_position(table);
  if (!sheet || (!is_english && !has_moodles_identifiers(*sheet))) return std::nullopt;
  if (std::ranges::any_of(table, &Row::empty))
    throw InputError(fmt::format("{}: a quotation mark is not closed where its cell ends", file.string()));
  if (sheet->rows.empty()) throw InputError(fmt::format("{} lists no participant", file.string()));
  return sheet;
}

}  // namespace cugrade
