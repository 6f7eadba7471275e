#include "classroom/intake/classroom.hpp"

#include <algorithm>

#include "rubric/course.hpp"

namespace cugrade::classroom {
namespace {

const StaffDecisions& decisions_under(const auto& key, const auto& all) {
  static const StaffDecisions none;
  const auto found = all.find(key);
  return found == all.end() ? none : found->second;
}

}  // namespace

CourseSettings settings_for(const ClassRecord& record, const ClassFolder& folder) {
  const bool course_is_there = record.course_is_at_hand();
  const Path file = course_is_there ? Path(record.course) / "course.yaml" : folder.settings_copy();
  if (!exists(file)) return {};
  return read_course_settings(
      Field::load(file), record.assignment,
      course_is_there ? Course(record.course).assignment_names() : std::vector<std::string>());
}

Classroom::Classroom(ClassFolder folder, ClassRecord record)
    : folder_(std::move(folder)), record_(std::move(record)), settings_(settings_for(record_, folder_)) {
  if (exists(folder_.staff_sheet())) {
    staff_ = load_staff_sheet(folder_.staff_sheet(), Directory(record_.students), record_.checks, settings_);
  }
  matches_ = match_submitters(record_, settings_, staff());
  handins_ = handins_of(record_, settings_, staff(), matches_);
}

std::vector<const Match*> Classroom::unmatched() const {
  std::vector<const Match*> unmatched;
  for (const Match& match : matches_) {
    if (!match.doubt.empty()) unmatched.push_back(&match);
  }
  return unmatched;
}

const Handin& Classroom::handin_of(const std::string& student) const {
  return *std::partition_point(handins_.begin(), handins_.end(),
                               [&](const Handin& handin) { return handin.student->id < student; });
}

const StaffDecisions& Classroom::decisions_on(const std::string& student) const {
  return decisions_under(student, staff_.students);
}

const StaffDecisions& Classroom::decisions_on(FindingKind cause) const {
  return decisions_under(cause, staff_.causes);
}

void list_work_to_mark(const Classroom& classroom) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const Handin& handin : classroom.handins()) {
    for (const CheckOutline& check : classroom.record().checks) {
      const auto has_a_row = [&](const std::string& student) {
        const StaffDecisions& decisions = classroom.decisions_on(student);
        return decisions.listed_checks.contains(check.id) ||
               (decisions.total && (!decisions.excused || handin.team.size() == 1));
      };
      if (check.kind == "manual" && handin.is_own_work() && std::ranges::none_of(handin.team, has_a_row))
        rows.emplace_back(handin.owner, check.id);
    }
  }
  if (!rows.empty()) add_rows_to_fill_in(classroom.folder().staff_sheet(), rows);
}

}  // namespace cugrade::classroom
