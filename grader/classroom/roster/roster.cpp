#include "classroom/roster/roster.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "classroom/roster/moodle_worksheet.hpp"
#include "classroom/roster/sheet.hpp"
#include "classroom/roster/spelling.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

constexpr Column roster_columns[] = {
    {"username", "user netid msunetid login loginid sisloginid account"},
    {"github", "githubusername githublogin githubuser githubaccount"},
    {"email", "emailaddress mail studentemail"},
    {"number", "orgdefinedid studentid studentnumber sisuserid idnumber pid apid"},
    {"canvas_id", ""},
    {"name", "student studentname fullname"},
    {"first_name", "first givenname"},
    {"last_name", "last surname familyname"},
    {"section", "sections"},
    {"repository", "repo url git giturl repourl repositoryurl studentrepositoryurl"},
    {"role", ""},
    {"groups", "group groupname team"},
    // What these hold depends on who wrote the file.
    {"id", ""},
    {"identifier", "rosteridentifier"},
    {"github_id", ""},
};

// D2L puts # before identifiers, and people put @ before GitHub logins.
std::string identifier_in(const SheetRow& row, std::string_view column) {
  std::string text = row[column];
  if (text.starts_with('#') || text.starts_with('@')) text.erase(0, 1);
  if (text.find("E+") != std::string::npos && text.find_first_not_of("0123456789.,E+") == std::string::npos) {
    row.reject(fmt::format("a spreadsheet has rounded '{}' to {}; export the roster again", column, text));
  }
  const std::set<std::string_view> placeholders = {"-", "n/a", "N/A", "#N/A"};
  if (text.ends_with(".0") && text.find_first_not_of("0123456789") == text.size() - 2)
    text.resize(text.size() - 2);
  return placeholders.contains(text) ? "" : text;
}

std::string before_the_at(const std::string& email) { return email.substr(0, email.find('@')); }

void fill_if_empty(std::string& field, const std::string& value) {
  if (field.empty()) field = value;
}

/// Its gradebook has `Student`, or `LastName` and `FirstName`, and then `ID`, which is Canvas's own.
bool is_from_canvas(const Sheet& sheet) {
  const auto headed = [&](std::string_view column, std::string_view heading) {
    return letters_of(sheet.header[column]) == heading;
  };
  const auto gives_maximum = [](const SheetRow& row) {
    return letters_of(row["name"] + row["last_name"] + row["first_name"]) == "pointspossible";
  };
  return (headed("name", "student") && sheet.has("section")) || headed("number", "sisuserid") ||
         headed("username", "sisloginid") || std::ranges::any_of(sheet.rows, gives_maximum);
}

void complete_identifiers(Student& student, const std::string& email_domain) {
  const std::string domain = email_domain.starts_with('@') ? email_domain : '@' + email_domain;
  if (folded(student.email).ends_with(folded(domain))) {
    fill_if_empty(student.username, lowercase(before_the_at(student.email)));
  }
  for (const std::string& source : {student.username, student.github, before_the_at(student.email),
                                    student.number, student.canvas_id, student.name}) {
    fill_if_empty(student.id, slug_of(source));
  }
}

std::vector<Student> students_in(const MoodleWorksheet& worksheet, const std::string& email_domain) {
  std::map<std::string, Student> by_id;
  for (Student student : worksheet.students) {
    complete_identifiers(student, email_domain);
    // Namesakes, where the worksheet has no addresses.
    if (by_id.contains(student.id)) student.id += '-' + student.participant;
    by_id.emplace(student.id, student);
  }
  std::vector<Student> students;
  students.reserve(by_id.size());
  for (const auto& [id, student] : by_id) students.push_back(student);
  return students;
}

Student student_in(const SheetRow& row, const Sheet& sheet, bool from_canvas,
                   const std::string& email_domain) {
  Student student{.username = identifier_in(row, "username"),
                  .github = identifier_in(row, "github"),
                  .email = identifier_in(row, "email"),
                  .number = identifier_in(row, "number"),
                  .canvas_id = identifier_in(row, "canvas_id"),
                  .name = std::string(trimmed(row["first_name"] + ' ' + row["last_name"])),
                  .section = row["section"],
                  .repository = row["repository"]};
  if (sheet.has("name") && !(sheet.has("first_name") && sheet.has("last_name"))) {
    student.name = trimmed(row["name"] + ' ' + row["last_name"]);
  }
  if (from_canvas && !row["first_name"].empty() && !row["last_name"].empty())
    student.name = row["last_name"] + ", " + row["first_name"];
  fill_if_empty(from_canvas ? student.canvas_id : student.number, identifier_in(row, "id"));
  // In Classroom 50's roster, `username` is the GitHub login.
  if (sheet.has("github_id") && !sheet.has("github") && letters_of(sheet.header["username"]) == "username") {
    student.github = std::exchange(student.username, "");
  }
  if (const std::string identifier = identifier_in(row, "identifier"); !identifier.empty()) {
    const auto holds = [&](char letter) { return identifier.find(letter) != std::string::npos; };
    (holds('@') ? student.email : holds(' ') ? student.name : student.username) = identifier;
  }
  std::istringstream groups(row["groups"]);
  for (std::string group; std::getline(groups, group, ',');) student.groups.emplace_back(trimmed(group));
  complete_identifiers(student, email_domain);
  return student;
}

bool is_a_student(const SheetRow& row) {
  const std::set<std::string_view> staff = {"teacher", "instructor", "ta",    "hta",     "teachingassistant",
                                            "owner",   "designer",   "admin", "observer"};
  if (staff.contains(letters_of(row["role"]))) return false;
  // The rows that Canvas and spreadsheets add.
  const std::set<std::string_view> labels = {"pointspossible", "total", "grandtotal", "studenttest",
                                             "teststudent"};
  return !row["email"].empty() || !row["repository"].empty() ||
         !(labels.contains(letters_of(row["name"])) || labels.contains(letters_of(row["username"])) ||
           labels.contains(letters_of(row["last_name"] + row["first_name"])) ||
           (row.cells.size() == 1 && labels.contains(letters_of(row.cells.begin()->second))));
}

/// "Doe, Jane" and "Jane Doe" both give "janedoe" and "doejane".
std::set<std::string> spellings_of_name(const std::string& name) {
  std::set<std::string> spellings = {letters_of(name)};
  const char divider = name.find(',') == std::string::npos ? ' ' : ',';
  for (auto at = name.find(divider); at != std::string::npos; at = name.find(divider, at + 1)) {
    spellings.insert(letters_of(name.substr(at + 1) + name.substr(0, at)));
  }
  return spellings;
}

Directory::Matches look_up(const auto& index, const std::string& key) {
  const auto found = index.find(key);
  return key.empty() || found == index.end() ? Directory::Matches() : found->second;
}

}  // namespace

std::vector<Student> load_roster(const Path& file, const std::string& email_domain) {
  if (const auto worksheet = as_moodle_worksheet(load_table(file), file))
    return students_in(*worksheet, email_domain);
  const Sheet sheet = load_sheet(file, roster_columns);
  const bool from_canvas = is_from_canvas(sheet);
  std::map<std::string, std::pair<Student, std::string>> student_and_place;
  for (const SheetRow& row : sheet.rows) {
    for (const auto& [column, text] : row.cells) {
      if (text.find_first_of("\r\n") == std::string::npos) continue;
      row.reject(fmt::format("'{}' holds a line break; is a quotation mark misplaced?", column));
    }
    if (!is_a_student(row)) continue;
    Student student = student_in(row, sheet, from_canvas, email_domain);
    if (student.id.empty()) row.reject("this row names nobody: it has no username, address, number or name");
    const auto& [first, place] = student_and_place.try_emplace(student.id, student, row.place).first->second;
    // A student in two sections is listed twice, but a name alone may be two people's.
    student.section = first.section;
    student.groups = first.groups;
    if (student != first || (place != row.place && student.id == slug_of(student.name))) {
      row.reject(fmt::format("'{}' is also at {}; give each student one row and their own username",
                             student.id, place));
    }
  }
  if (student_and_place.empty()) throw InputError(fmt::format("{} lists no student", file.string()));
  std::vector<Student> students;
  students.reserve(student_and_place.size());
  for (const auto& [id, entry] : student_and_place) students.push_back(entry.first);
  return students;
}

Directory::Directory(const std::vector<Student>& students) : students_(students) {
  for (const Student& student : students) {
    const std::set<std::string> identifiers = {student.id,
                                               folded(student.username),
                                               folded(student.github),
                                               folded(student.email),
                                               folded(before_the_at(student.email)),
                                               folded(student.number)};
    for (const std::string& identifier : identifiers) by_identifier_[identifier].push_back(&student);
    for (const std::string& name : spellings_of_name(student.name)) by_name_[name].push_back(&student);
    if (!student.canvas_id.empty()) by_canvas_id_[student.canvas_id].push_back(&student);
    by_participant_[student.participant].push_back(&student);
    for (const std::string& group : student.groups) {
      Matches& members = by_group_[letters_of(group)];
      if (members.empty() || members.back() != &student) members.push_back(&student);
    }
  }
}

Directory::Matches Directory::with_participant(std::string_view number) const {
  return look_up(by_participant_, std::string(number));
}

Directory::Matches Directory::in_group(std::string_view name) const {
  return look_up(by_group_, letters_of(name));
}

Directory::Matches Directory::with_identifier(std::string_view text) const {
  return look_up(by_identifier_, folded(text));
}

Directory::Matches Directory::with_name(std::string_view text) const {
  return look_up(by_name_, letters_of(text));
}

Directory::Matches Directory::with_canvas_id(std::string_view text) const {
  return look_up(by_canvas_id_, std::string(text));
}

Directory::Matches Directory::called(std::string_view text) const {
  const Matches matches = with_identifier(text);
  return matches.empty() ? with_name(text) : matches;
}

const Student& Directory::require(std::string_view text) const {
  if (text.starts_with('#')) text.remove_prefix(1);
  const Matches matches = called(text);
  std::vector<std::string_view> ids;
  for (const Student* student : matches) {
    if (matches.size() == 1 || student->id == folded(text)) return *student;
    ids.emplace_back(student->id);
  }
  if (!ids.empty()) throw InputError(fmt::format("'{}' could be {}", text, fmt::join(ids, " or ")));
  for (const Student& student : students_) ids.emplace_back(student.id);
  throw InputError(
      fmt::format("the class has no student '{}'; did you mean '{}'?", text, nearest(text, ids)));
}

}  // namespace cugrade
