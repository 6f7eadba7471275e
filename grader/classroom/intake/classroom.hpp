#pragma once

#include <string>
#include <vector>

#include "classroom/intake/class_folder.hpp"
#include "classroom/intake/handin.hpp"

namespace cugrade::classroom {

/// A class as it stands: its record, seen through the course's settings and the staff's sheet.
class Classroom {
 public:
  /// Reads `course.yaml` and `staff.csv` as they are now.
  explicit Classroom(const ClassFolder& folder) : Classroom(folder, folder.load()) {}
  Classroom(ClassFolder folder, ClassRecord record);
  Classroom(const Classroom&) = delete;

  const ClassFolder& folder() const { return folder_; }
  const ClassRecord& record() const { return record_; }
  const CourseSettings& settings() const { return settings_; }
  const StaffSheet& staff() const { return staff_.students; }
  const std::map<FindingKind, StaffDecisions>& staff_on_causes() const { return staff_.causes; }
  const SheetLayout& staff_layout() const { return staff_.layout; }
  const std::vector<Match>& matches() const { return matches_; }
  std::vector<const Match*> unmatched() const;
  /// One for each student, in the order of their ids.
  const std::vector<Handin>& handins() const { return handins_; }
  const Handin& handin_of(const std::string& student) const;
  const StaffDecisions& decisions_on(const std::string& student) const;
  const StaffDecisions& decisions_on(FindingKind cause) const;

 private:
  ClassFolder folder_;
  ClassRecord record_;
  CourseSettings settings_;
  StaffFile staff_;
  std::vector<Match> matches_;
  std::vector<Handin> handins_;
};

/// Gives staff.csv a row for each piece of work and manual check that has none.
void list_work_to_mark(const Classroom& classroom);

/// From the record's course, or from the class folder's copy if the course is gone.
CourseSettings settings_for(const ClassRecord& record, const ClassFolder& folder);

}  // namespace cugrade::classroom
