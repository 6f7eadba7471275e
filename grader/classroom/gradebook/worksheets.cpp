#include "classroom/gradebook/worksheets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>

#include "classroom/intake/moodle.hpp"
#include "classroom/roster/moodle_worksheet.hpp"
#include "classroom/roster/spelling.hpp"
#include "score/points.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

constexpr std::size_t most_students_named = 10;

void require_same_scale(const Path& file, double theirs, double ours) {
  if (std::abs(theirs - ours) < points_rounding) return;
  throw InputError(
      fmt::format("{} is out of {:g}, and the grades are out of {:g}; set `out_of: {:g}` in course.yaml",
                  file.string(), theirs, ours, theirs));
}

/// Finds each student's rows of a worksheet: one, or all of a team's if the class knows just the team.
class RowFinder {
 public:
  RowFinder(const Classroom& classroom, const std::vector<Student>& rows) : directory_(rows) {
    for (const Match& match : classroom.matches()) {
      if (match.submitter->origin != Origin::moodle) continue;
      for (const std::string& student : match.students) entries_[student] = match.submitter;
    }
  }

  Directory::Matches rows_of(const Student& student) const {
    if (!student.participant.empty()) return directory_.with_participant(student.participant);
    const auto entry = entries_.find(student.id);
    const MoodleOwners owners =
        entry == entries_.end() ? MoodleOwners() : owners_in_moodle(*entry->second, directory_);
    Directory::Matches surest_first[] = {
        directory_.with_identifier(student.email), owners.is_team ? Directory::Matches() : owners.students,
        directory_.with_identifier(student.username), directory_.with_name(student.name)};
    for (Directory::Matches& found : surest_first) {
      if (found.size() == 1) return std::move(found);
    }
    return owners.students;
  }

  /// Moodle numbers the participants anew in each assignment.
  bool knows_any_entry() const {
    return entries_.empty() || std::ranges::any_of(entries_, [&](const auto& entry) {
             return !owners_in_moodle(*entry.second, directory_).students.empty();
           });
  }

 private:
  Directory directory_;
  std::map<std::string, const Submitter*> entries_;
};

void refuse_if_any(const std::vector<std::string>& students, const Path& file, std::string_view trouble) {
  if (!students.empty())
    throw InputError(fmt::format("{} {}: {}", file.string(), trouble, listed(students, most_students_named)));
}

/// By row.
std::map<std::size_t, double> grades_for(const MoodleWorksheet& sheet, const Path& file,
                                         const Classroom& classroom, const std::vector<Standing>& standings) {
  const std::vector<Student>& rows = sheet.students;
  const RowFinder finder(classroom, rows);
  if (!finder.knows_any_entry())
    throw InputError(fmt::format("{} is another assignment's: it lists none of the download's participants",
                                 file.string()));
  std::map<std::size_t, double> grades;
  std::vector<std::string> without_a_row, sharing_a_row, above_the_maximum;
  for (const Standing& standing : standings) {
    if (!standing.grade) continue;
    const Student& student = *standing.handin->student;
    const Directory::Matches found = finder.rows_of(student);
    if (found.empty()) without_a_row.push_back(student.id);
    if (*standing.grade > sheet.maximum) above_the_maximum.push_back(student.id);
    for (const Student* row : found) {
      if (grades.emplace(row - rows.data(), *standing.grade).first->second != *standing.grade)
        sharing_a_row.push_back(student.id);
    }
  }
  refuse_if_any(without_a_row, file,
                "has no row for these, or several; run `cugrade class` with it as --roster");
  refuse_if_any(sharing_a_row, file,
                "does not tell these from others; run `cugrade class` with it as --roster");
  refuse_if_any(above_the_maximum, file,
                "has a maximum, and Moodle would skip these grades above it; lower them in staff.csv");
  return grades;
}

std::string worksheet_line(std::vector<std::string> cells, std::size_t staffs_from) {
  for (std::size_t i = 0; i < std::min(staffs_from, cells.size()); ++i) {
    if (cells[i] != "-") cells[i] = text_cell(cells[i]);
  }
  return csv_line(cells);
}

/// "12.5", "12,5", "1,000" or "1.000,5".
double blackboard_points_in(const std::string& text) {
  static const std::regex thousands(R"([.,](?=\d{3}(?!\d)))");
  return std::stod(replaced(std::regex_replace(text, thousands, ""), ",", "."));
}

/// `terms` is as in "Total Pts: 100 Score".
void require_points_column(const Path& file, const std::string& terms, double scale) {
  static const std::regex number(R"(\d[\d.,]{0,20})");
  if (std::smatch points; std::regex_search(terms, points, number))
    require_same_scale(file, blackboard_points_in(points.str()), scale);
  const bool shows_percent = folded(terms).ends_with("percentage") && scale != 100;
  if (!shows_percent && folded(terms).find("up to") == std::string::npos) return;
  throw InputError(fmt::format(
      "in {} that column {}", file.string(),
      shows_percent ? "shows a percentage, and the grades are points; set its Primary Display to Score, and "
                      "download it again"
                    : "is calculated from others; set grade_item in course.yaml to the assignment's own"));
}

}  // namespace

std::string filled_moodle_worksheet(const Path& file, const Classroom& classroom,
                                    const std::vector<Standing>& standings) {
  std::optional<MoodleWorksheet> sheet = as_moodle_worksheet(load_table(file), file);
  if (!sheet || !sheet->maximum) {
    throw InputError(
        fmt::format("{} is not the grading worksheet of a Moodle assignment that is graded in points; "
                    "choose \"Download grading worksheet\" there, and keep all its columns",
                    file.string()));
  }
  require_same_scale(file, *sheet->maximum, grade_scale(classroom));
  // Moodle takes a decimal point in every language.
  for (const auto& [row, grade] : grades_for(*sheet, file, classroom, standings))
    sheet->rows[row][sheet->grade_column] = fmt::format("{:.10g}", grade);
  // The mark makes Excel read it as UTF-8, and Moodle's own files have one.
  std::string text = "\xef\xbb\xbf" + worksheet_line(sheet->headings, sheet->comments_column);
  for (const std::vector<std::string>& row : sheet->rows) text += worksheet_line(row, sheet->comments_column);
  return text;
}

BlackboardHeadings blackboard_headings_in(const Path& file, const std::string& item, double scale) {
  // "Lab 2 [Total Pts: 100 Score] |337483"
  static const std::regex pattern(R"((.*?) *(?:\[([^\[]*)\])? *\|\d+)");
  constexpr std::size_t username_column = 2, longest_heading = 500;
  std::vector<std::string> others;
  for (const std::vector<std::string>& row : load_table(file)) {
    std::vector<BlackboardHeadings> found;
    const bool is_english = std::ranges::count(row, "username", letters_of) > 0;
    for (std::size_t i = is_english ? 0 : username_column + 1; i < row.size(); ++i) {
      std::smatch parts;
      if (row[i].size() > longest_heading || !std::regex_match(row[i], parts, pattern)) continue;
      others.push_back('\'' + printable(parts.str(1)) + '\'');
      if (folded(parts.str(1)) != folded(item) && row[i] != item) continue;
      require_points_column(file, parts[2], scale);
      found.push_back({is_english ? "Username" : row[username_column], row[i]});
    }
    if (found.size() == 1) return found.front();
    if (!others.empty()) {
      throw InputError(
          fmt::format("{} has {} column '{}'; set grade_item in course.yaml to {}", file.string(),
                      found.empty() ? "no" : "more than one", item,
                      found.empty() ? "one of " + listed(others, most_students_named) : "the whole heading"));
    }
  }
  throw InputError(
      fmt::format("{} is not a gradebook from Blackboard: no heading ends as in '|337483'", file.string()));
}

}  // namespace cugrade::classroom
