#include "classroom/gradebook/gradebook.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "classroom/gradebook/worksheets.hpp"
#include "classroom/roster/sheet.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

std::string number_cell(double points) { return fmt::format("{:.10g}", points); }

std::string grade_cell(const Standing& standing) {
  return standing.grade ? number_cell(*standing.grade) : "";
}

std::string item_name(const Classroom& classroom) {
  const std::string& name = classroom.settings().grade_item;
  return name.empty() ? classroom.record().title : name;
}

/// Those whom the LMS can find. Leaving out anyone who has a grade would lose it unseen.
std::vector<const Standing*> known_to_lms(const std::vector<Standing>& standings,
                                          bool (*is_known)(const Student&), std::string_view needed) {
  constexpr std::size_t most_named = 10;
  std::vector<const Standing*> known;
  std::vector<std::string> unknown;
  for (const Standing& standing : standings) {
    if (is_known(*standing.handin->student)) {
      known.push_back(&standing);
    } else if (standing.grade) {
      unknown.push_back(standing.handin->student->id);
    }
  }
  if (unknown.empty()) return known;
  throw InputError(
      fmt::format("{}, which is missing for {}; run `cugrade class` with a --roster that has it, or set "
                  "email_domain in course.yaml",
                  needed, listed(unknown, most_named)));
}

std::string for_d2l(const Classroom& classroom, const std::vector<Standing>& standings) {
  const auto rows = known_to_lms(
      standings, [](const Student& student) { return !student.username.empty() || !student.number.empty(); },
      "D2L needs a username or an OrgDefinedId");
  const auto lacks_username = [](const Standing* row) { return row->handin->student->username.empty(); };
  const bool with_number = std::any_of(rows.begin(), rows.end(), lacks_username);
  const bool with_username = rows.empty() || !std::all_of(rows.begin(), rows.end(), lacks_username);
  const auto line = [&](const std::string& number, const std::string& username, const std::string& grade,
                        const std::string& end) {
    std::vector<std::string> cells;
    if (with_number) cells.push_back(text_cell(number));
    if (with_username) cells.push_back(text_cell(username));
    cells.insert(cells.end(), {grade, end});
    return csv_line(cells);
  };
  std::string text = line("OrgDefinedId", "Username", text_cell(item_name(classroom) + " Points Grade"),
                          "End-of-Line Indicator");
  for (const Standing* row : rows) {
    text += line(row->handin->student->number, row->handin->student->username, grade_cell(*row), "#");
  }
  return text;
}

std::string for_canvas(const Classroom& classroom, const std::vector<Standing>& standings) {
  // Canvas would fall back on the name, which two students may share.
  const auto rows = known_to_lms(
      standings,
      [](const Student& student) {
        return !student.canvas_id.empty() || !student.username.empty() || !student.number.empty();
      },
      "Canvas needs its own ID, a username or a student number");
  std::string text =
      csv_line({"Student", "ID", "SIS User ID", "SIS Login ID", "Section", text_cell(item_name(classroom))}) +
      csv_line({"Points Possible", "", "", "", "", number_cell(grade_scale(classroom))});
  for (const Standing* row : rows) {
    // Canvas takes an empty cell for a change, and would clear a grade that is there.
    if (!row->grade && row->state != State::excused) continue;
    const Student& student = *row->handin->student;
    text += csv_line({text_cell(student.name.empty() ? student.id : student.name),
                      text_cell(student.canvas_id), text_cell(student.number), text_cell(student.username),
                      text_cell(student.section), row->state == State::excused ? "EX" : grade_cell(*row)});
  }
  return text;
}

std::string for_moodle(const Classroom& classroom, const std::vector<Standing>& standings,
                       const Path& worksheet) {
  const std::vector<Student>& students = classroom.record().students;
  if (worksheet.empty() && (students.empty() || students.front().participant.empty()))
    throw InputError(
        "Moodle takes back its own file: choose \"Download grading worksheet\" in the assignment, and name "
        "that with --worksheet");
  return filled_moodle_worksheet(worksheet.empty() ? Path(classroom.record().roster) : worksheet, classroom,
                                 standings);
}

/// Only the one column, so that no other goes back with stale grades. An empty cell would clear a grade.
std::string for_blackboard(const Classroom& classroom, const std::vector<Standing>& standings,
                           const Path& worksheet) {
  const auto rows = known_to_lms(
      standings, [](const Student& student) { return !student.username.empty(); },
      "Blackboard needs a username");
  // It wants every cell in quotes.
  const auto line = [](const std::string& username, const std::string& grade) {
    return fmt::format("\"{}\",\"{}\"\r\n", replaced(text_cell(username), "\"", "\"\""),
                       replaced(text_cell(grade), "\"", "\"\""));
  };
  const BlackboardHeadings headings =
      worksheet.empty() ? BlackboardHeadings{.item = item_name(classroom)}
                        : blackboard_headings_in(worksheet, item_name(classroom), grade_scale(classroom));
  std::string text = line(headings.username, headings.item);
  for (const Standing* row : rows) {
    if (row->grade) text += line(row->handin->student->username, grade_cell(*row));
  }
  return text;
}

std::string plain_row(const Standing& standing, const Classroom& classroom) {
  const Student& student = *standing.handin->student;
  const Timing& timing = standing.handin->timing;
  const bool is_graded = standing.state == State::graded;
  const auto if_graded = [&](double points) { return is_graded ? number_cell(points) : ""; };
  std::vector<std::string> cells;
  for (const std::string* text :
       {&student.id, &student.name, &student.username, &student.email, &student.number, &student.section}) {
    cells.push_back(text_cell(*text));
  }
  cells.insert(cells.end(),
               {grade_cell(standing), std::string(name_of(standing.state)), if_graded(standing.raw),
                if_graded(standing.late_penalty), if_graded(standing.adjustment),
                timing.late_by_unknown_days ? "unknown" : if_graded(static_cast<double>(timing.days_late)),
                timing.submitted ? classroom.settings().calendar.show(*timing.submitted) : "",
                standing.handin->attempt != nullptr ? std::string(name_of(timing.source)) : ""});
  for (std::size_t i = 0; i < classroom.record().checks.size(); ++i) {
    cells.push_back(is_graded && standing.checks[i].pending == 0 ? number_cell(standing.checks[i].score)
                                                                 : "");
  }
  cells.push_back(text_cell(standing.reason.empty() ? fmt::format("{}", fmt::join(standing.steps, " "))
                                                    : standing.reason));
  return csv_line(cells);
}

std::string for_plain_csv(const Classroom& classroom, const std::vector<Standing>& standings) {
  const std::string& item = classroom.settings().grade_item;
  std::vector<std::string> header = {"student", "name", "username", "email", "number", "section"};
  header.insert(header.end(), {item.empty() ? "grade" : text_cell(item), "status", "raw_score",
                               "late_penalty", "adjustment", "days_late", "submitted", "time_source"});
  for (const CheckOutline& check : classroom.record().checks)
    header.push_back(text_cell("check:" + check.id));
  header.emplace_back("note");
  std::string text = csv_line(header);
  for (const Standing& standing : standings) text += plain_row(standing, classroom);
  return text;
}

}  // namespace

std::string for_gradebook(Gradebook kind, const Classroom& classroom, const std::vector<Standing>& standings,
                          const Path& worksheet) {
  switch (kind) {
    case Gradebook::moodle:
      return for_moodle(classroom, standings, worksheet);
    case Gradebook::blackboard:
      return for_blackboard(classroom, standings, worksheet);
    case Gradebook::d2l:
      return for_d2l(classroom, standings);
    case Gradebook::canvas:
      return for_canvas(classroom, standings);
    case Gradebook::csv:
      break;
  }
  return for_plain_csv(classroom, standings);
}

}  // namespace cugrade::classroom
