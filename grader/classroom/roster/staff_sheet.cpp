#include "classroom/roster/staff_sheet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "classroom/roster/sheet.hpp"
#include "classroom/roster/spelling.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

constexpr Column staff_columns[] = {
    {"student", "username netid"},
    {"check", ""},
    {"points", ""},
    {"adjustment", "adjust"},
    {"extension", "due"},
    {"submitted", ""},
    {"partner", ""},
    {"submitted_as", ""},
    {"reason", ""},
    {"note", ""},
    {"file", ""},
    {"line", ""},
};

constexpr std::string_view whole_score = "total";
/// These two mean the same in any rubric, even one with a check that is called `total`.
constexpr std::string_view surely_whole_score = "rubric:total";
constexpr std::string_view check_prefix = "check:";
constexpr double longest_extension_days = 3650;

/// Takes a number off the front of `text`. A comma before one or two digits is a decimal comma.
std::optional<double> take_number(std::string& text) {
  if (text.starts_with("\u2212")) text.replace(0, std::string_view("\u2212").size(), "-");
  if (text.starts_with('+')) text.erase(0, 1);
  const std::size_t comma = text.find(',');
  if (comma != std::string::npos) {
    if (std::min(text.find_first_not_of("0123456789", comma + 1), text.size()) > comma + 3)
      return std::nullopt;
    text[comma] = '.';
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
  text = trimmed(text.substr(end - text.data()));
  return value;
}

double number_in(const SheetRow& row, std::string_view column) {
  std::string text = folded(row[column]);
  const auto number = take_number(text);
  if (number && text.empty()) return *number;
  throw InputError(fmt::format("'{}' must be a number such as 5 or 2.5, not '{}'", column, row[column]));
}

SourceLine place_in(const SheetRow& row) {
  constexpr double last_line = 1e6;
  if (row["line"].empty()) return {row["file"]};
  std::string text = row["line"];
  const double line = take_number(text).value_or(0);
  if (!text.empty() || line < 1 || line > last_line || line != std::floor(line))
    throw InputError(fmt::format("'line' must be one line's number, such as 18, not '{}'", row["line"]));
  return {row["file"], static_cast<int>(line)};
}

/// Of "@race", or "@Out of bounds".
FindingKind cause_in(const std::string& cell) {
  const Names names = names_of(FindingKind());
  for (const std::string_view name : names) {
    if (letters_of(name) == letters_of(cell)) return from_name<FindingKind>(name).value();
  }
  throw InputError(fmt::format("'{}' is not a cause that report.html lists; did you mean '@{}'?", cell,
                               nearest(cell.substr(1), names)));
}

bool has_any(const SheetRow& row, std::initializer_list<const char*> columns) {
  return std::ranges::any_of(columns, [&](const char* column) { return row.cells.contains(column); });
}

void read_words(const SheetRow& row, std::optional<FindingKind> cause, StaffDecisions& decisions) {
  const SourceLine where = place_in(row);
  if (has_any(row, {"note"}))
    decisions.notes.push_back({.text = row["note"], .where = where, .cause = cause});
  if (!cause && where == SourceLine()) return;
  if (!has_any(row, {"reason", "note", "points"}))
    throw InputError(
        "this row says nothing; write the comment under 'reason', or a private one under 'note'");
  if (!has_any(row, {"reason"})) return;
  decisions.comments.push_back({.text = row["reason"],
                                .where = where,
                                .is_a_reason = has_any(row, {"points", "adjustment"}),
                                .is_personal = has_any(row, {"adjustment"}),
                                .cause = cause});
}

template <class Value>
void set_once(std::optional<Value>& field, const Value& value, std::string_view what) {
  if (field) throw InputError(fmt::format("a row above already gives this student {}", what));
  field = value;
}

class StaffRowReader {
 public:
  StaffRowReader(const Directory& directory, const std::vector<CheckOutline>& checks,
                 const CourseSettings& settings)
      : directory_(directory), checks_(checks), settings_(settings) {
    for (const CheckOutline& check : checks) max_score_ += check.max_score;
  }

  void read(const SheetRow& row, StaffFile& file) const {
    const std::string student = row["student"];
    if (student.empty()) throw InputError("this row names no student");
    if (student.starts_with('@')) return read_for_cause(row, cause_in(student), file);
    // A row that waits to be filled in must not stop the class when its student has left it.
    const bool is_unfilled = row.cells.size() == 2 && has_any(row, {"check"});
    if (is_unfilled && directory_.called(student).empty()) return;
    read_for_student(row, file.students[directory_.require(student).id]);
  }

 private:
  void read_for_cause(const SheetRow& row, FindingKind cause, StaffFile& file) const {
    if (has_any(row, {"check", "points", "extension", "submitted", "partner", "submitted_as"})) {
      throw InputError(fmt::format(
          "a row for '{}' takes only 'adjustment', 'reason', 'note', 'file' and 'line'", row["student"]));
    }
    StaffDecisions& decisions = file.causes[cause];
    if (has_any(row, {"adjustment"})) {
      const StaffPoints adjustment = adjustment_in(row);
      for (const StaffPoints& earlier : decisions.adjustments) {
        if (earlier.points == adjustment.points && earlier.reason == adjustment.reason)
          throw InputError(fmt::format("a row above already gives '{}' this adjustment", row["student"]));
      }
      decisions.adjustments.push_back(adjustment);
    }
    read_words(row, cause, decisions);
  }

  void read_for_student(const SheetRow& row, StaffDecisions& decisions) const {
    if (const CheckOutline* check = check_meant_by(row["check"])) decisions.listed_checks.insert(check->id);
    if (row["points"].empty()) refuse_missing_points(row);
    read_words(row, std::nullopt, decisions);
    if (!row["points"].empty()) read_points(row, decisions);
    if (!row["adjustment"].empty()) decisions.adjustments.push_back(adjustment_in(row));
    if (!row["extension"].empty()) set_once(decisions.due, deadline_in(row["extension"]), "an extension");
    if (!row["submitted"].empty()) {
      set_once(decisions.submitted, settings_.calendar.read_moment(row["submitted"]), "a time of submission");
    }
    if (!row["partner"].empty()) decisions.partners.push_back(directory_.require(row["partner"]).id);
    if (!row["submitted_as"].empty()) {
      if (!decisions.submitted_as.empty())
        throw InputError("a row above already gives this student a submission");
      decisions.submitted_as = row["submitted_as"];
      decisions.submitted_as_place = row.place;
    }
  }

  /// A row that only names a check is a list still to be filled in. One with a reason was meant to decide,
  /// unless it has a place, which makes it a comment.
  static void refuse_missing_points(const SheetRow& row) {
    if (row["reason"].empty() || has_any(row, {"adjustment", "file", "line"})) return;
    if (has_any(row, {"check"})) {
      throw InputError(fmt::format("this row gives a reason for '{}' but no 'points'", row["check"]));
    }
    if (!has_any(row, {"extension", "submitted", "partner", "submitted_as"})) {
      throw InputError(
          "this row gives a reason but decides nothing; add what it is for, add a 'file' to make it a "
          "comment, "
          "or move it to 'note'");
    }
  }

  const CheckOutline* check_called(std::string_view id) const {
    const auto check = std::find_if(checks_.begin(), checks_.end(),
                                    [&](const CheckOutline& outline) { return folded(outline.id) == id; });
    return check == checks_.end() ? nullptr : &*check;
  }

  const CheckOutline* check_meant_by(const std::string& cell) const {
    const std::string id = folded(cell);
    const CheckOutline* check =
        id.starts_with(check_prefix) ? check_called(trimmed(id.substr(check_prefix.size()))) : nullptr;
    return check != nullptr ? check : check_called(id);
  }

  void read_points(const SheetRow& row, StaffDecisions& decisions) const {
    const std::string id = folded(row["check"]);
    if (id == whole_score || id == surely_whole_score) return read_total(row, decisions);
    const CheckOutline* check = check_meant_by(id);
    if (check == nullptr) {
      std::vector<std::string> ids;
      ids.reserve(checks_.size());
      for (const CheckOutline& outline : checks_) ids.push_back(check_cell(outline.id));
      throw InputError(fmt::format("points need a 'check': {} or {}{}", fmt::join(ids, ", "), whole_score,
                                   id.empty() ? "" : fmt::format(", not '{}'", row["check"])));
    }
    if (!decisions.checks.emplace(check->id, points_in(row, check->max_score)).second)
      throw InputError(fmt::format("a row above already gives this student points for '{}'", check->id));
  }

  void read_total(const SheetRow& row, StaffDecisions& decisions) const {
    const bool excused = folded(row["points"]) == "excused" || folded(row["points"]) == "ex";
    set_once(decisions.total, excused ? StaffPoints{0, row["reason"]} : points_in(row, max_score_),
             "a total");
    decisions.excused = excused;
    const CheckOutline* namesake = check_called(folded(row["check"]));
    if (excused || namesake == nullptr || folded(row["check"]) != whole_score) return;
    const StaffPoints& given = decisions.total.value();
    if (given.passed || (namesake->max_score > 0 && given.points <= namesake->max_score)) {
      decisions.doubt =
          fmt::format("'{0}' in staff.csv could be the check or the whole score; write '{1}{0}' or '{2}'",
                      whole_score, check_prefix, surely_whole_score);
    }
  }

  static StaffPoints points_in(const SheetRow& row, double most) {
    if (const std::string word = folded(row["points"]); word == "passed" || word == "failed")
      return {word == "passed" ? most : 0, row["reason"], word == "passed"};
    const double points = number_in(row, "points");
    if (points < 0 || points > most + 1e-6) {
      throw InputError(fmt::format("'{}' is worth 0 to {:g} points, not {:g}; use 'adjustment' to go beyond",
                                   row["check"], most, points));
    }
    return {points, row["reason"]};
  }

  StaffPoints adjustment_in(const SheetRow& row) const {
    const double points = number_in(row, "adjustment");
    if (std::abs(points) > max_score_) {
      throw InputError(
          fmt::format("an adjustment of {:g} is more than the assignment's {:g} points", points, max_score_));
    }
    if (row["reason"].empty()) throw InputError("an adjustment needs a 'reason'");
    return {points, row["reason"]};
  }

  Moment deadline_in(const std::string& cell) const {
    std::string unit = folded(cell);
    const auto count = take_number(unit);
    if (unit.ends_with('s')) unit.pop_back();
    const double hours = unit == "hour" ? 1 : unit == "day" ? 24 : unit == "week" ? 7 * 24 : 0;
    if (!count || (hours == 0 && !unit.empty())) {
      const Moment deadline = settings_.calendar.read_deadline(cell);
      if (deadline >= settings_.due) return deadline;
      throw InputError(fmt::format("the extension '{}' ends before the assignment is due", cell));
    }
    if (hours == 0 || *count < 0 || *count * hours > 24 * longest_extension_days) {
      throw InputError(fmt::format("an extension is a date, or a span such as '2 days', not '{}'", cell));
    }
    if (!settings_.due)
      throw InputError(fmt::format("'{}' needs a 'due' in course.yaml to count from", cell));
    return settings_.calendar.later(*settings_.due, std::chrono::seconds(std::lround(*count * hours * 3600)));
  }

  const Directory& directory_;
  const std::vector<CheckOutline>& checks_;
  const CourseSettings& settings_;
  double max_score_ = 0;
};

/// Any other unknown heading may be a misspelt one, whose decisions would silently be lost.
bool only_informs(const std::string& heading) {
  const std::set<std::string_view> words = {"notes",    "remark", "remarks", "comment",   "comments", "name",
                                            "fullname", "email",  "section", "firstname", "lastname"};
  return words.contains(letters_of(heading));
}

std::vector<std::string> staff_headings() {
  std::vector<std::string> headings;
  for (const Column& column : staff_columns) headings.emplace_back(column.name);
  return headings;
}

}  // namespace

std::string check_cell(const std::string& id) {
  return folded(id) == whole_score ? std::string(check_prefix) + id : id;
}

std::string empty_staff_sheet() { return csv_line(staff_headings()); }

StaffFile load_staff_sheet(const Path& file, const Directory& directory,
                           const std::vector<CheckOutline>& checks, const CourseSettings& settings) {
  const Sheet sheet = load_sheet(file, staff_columns);
  for (const std::string& heading : sheet.other_headings) {
    if (only_informs(heading)) continue;
    sheet.header.reject(fmt::format("the column '{}' is unknown or repeated; the columns are: {}", heading,
                                    fmt::join(staff_headings(), ", ")));
  }
  if (!sheet.stray_cell.empty()) throw InputError(sheet.stray_cell);
  const StaffRowReader reader(directory, checks, settings);
  StaffFile decisions{.layout = sheet.layout};
  for (const SheetRow& row : sheet.rows) {
    try {
      reader.read(row, decisions);
    } catch (const InputError& error) {
      row.reject(error.what());
    }
  }
  const auto saved =
      std::chrono::floor<std::chrono::seconds>(std::chrono::file_clock::to_sys(last_write_time(file)));
  for (auto& [student, decided] : decisions.students) decided.saved = saved;
  return decisions;
}

void add_rows_to_fill_in(const Path& file, const std::vector<std::pair<std::string, std::string>>& rows) {
  std::vector<SheetRow> added;
  added.reserve(rows.size());
  // The empty cells bring their columns into a sheet that lacks them.
  for (const auto& [student, check] : rows)
    added.push_back(
        {.cells = {{"student", student}, {"check", check_cell(check)}, {"points", ""}, {"reason", ""}}});
  // It may be a link to a shared drive.
  const Path real = canonical(file);
  const auto saved = last_write_time(real);
  const std::string text = with_rows_added(read_file(real), file.string(), staff_columns, added);
  if (last_write_time(real) != saved) return;
  write_atomically(real, text);
  last_write_time(real, saved);
}

}  // namespace cugrade
