#pragma once

// Whose a submission is. Staff's word comes first: `submitted_as` in staff.csv, then a remembered name.
// Otherwise a name must lead to exactly one student, and no other name to the same one.

#include <string>
#include <vector>

#include "classroom/intake/record.hpp"

namespace cugrade::classroom {

struct Match {
  const Submitter* submitter = nullptr;
  /// What staff call it: "jdoe" for a clone, "Jane Doe (4711)" for an upload.
  std::string handle;
  /// Several if staff gave it to a team; none if it is unmatched or ignored.
  std::vector<std::string> students;
  /// If it is unmatched: why, and whose it may be.
  std::string doubt;
  std::vector<std::string> candidates;
  /// The name of the team that handed it in, if the LMS shows one. It does not show the members.
  std::string team;
};

/// One for each of the record's submitters, in their order.
std::vector<Match> match_submitters(const ClassRecord& record, const CourseSettings& settings,
                                    const StaffSheet& staff);

/// The students of a class that has no roster: one for each name under which work came.
std::vector<Student> students_among_submitters(const ClassRecord& record, const CourseSettings& settings);

/// The handle of the one submission that staff mean by `name`, or an InputError.
std::string handle_meant_by(std::string_view name, const std::vector<Match>& matches);

}  // namespace cugrade::classroom
