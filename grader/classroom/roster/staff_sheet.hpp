#pragma once

// `staff.csv`: what staff decide about students. A run adds rows to fill in, and changes none.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classroom/roster/roster.hpp"
#include "classroom/roster/settings.hpp"
#include "classroom/roster/sheet.hpp"
#include "rubric/assignment.hpp"

namespace cugrade {

/// A check, as far as grades need to know it.
struct CheckOutline {
  std::string id;
  std::string kind;
  double max_score = 0;
  std::vector<Need> needs;
};

struct StaffPoints {
  double points = 0;
  std::string reason;
  /// If staff wrote `passed` or `failed`, which also decides a check that is worth nothing.
  std::optional<bool> passed;

  /// 0 of 0 says neither that a check passed nor that it failed.
  bool decides(double max_score) const { return max_score > 0 || passed.has_value(); }
};

/// Staff's words about the work.
struct StaffComment {
  std::string text;
  /// Either part may be empty.
  SourceLine where;
  /// It is the reason for points or an adjustment, and so is told with them too.
  bool is_a_reason = false;
  /// Partners do not share it.
  bool is_personal = false;
  /// If it is for everyone with this cause.
  std::optional<FindingKind> cause;
};

/// All that the sheet says of one student, or of everyone with one cause.
struct StaffDecisions {
  /// By check. They replace the grader's points, pending or not.
  std::map<std::string, StaffPoints> checks;
  /// Replaces the raw score.
  std::optional<StaffPoints> total;
  bool excused = false;
  /// Why a row of theirs can be read two ways; else empty.
  std::string doubt;
  /// Added after the late penalty.
  std::vector<StaffPoints> adjustments;
  std::optional<Moment> due;
  std::optional<Moment> submitted;
  /// When the sheet was last saved.
  Moment saved{};
  /// Students' ids.
  std::vector<std::string> partners;
  /// The name of a submission that is this student's.
  std::string submitted_as;
  /// The place of the row that gave `submitted_as`.
  std::string submitted_as_place;
  /// The student reads these.
  std::vector<StaffComment> comments;
  /// Only staff read these.
  std::vector<StaffComment> notes;
  /// The checks that have a row, filled in or not.
  std::set<std::string> listed_checks;
};

/// By student id.
using StaffSheet = std::map<std::string, StaffDecisions>;

struct StaffFile {
  StaffSheet students;
  /// From rows for `@race` and the like, which hold only adjustments, comments and notes.
  std::map<FindingKind, StaffDecisions> causes;
  SheetLayout layout;
};

/// How a row names this check.
std::string check_cell(const std::string& id);

/// The header row alone.
std::string empty_staff_sheet();

StaffFile load_staff_sheet(const Path& file, const Directory& directory,
                           const std::vector<CheckOutline>& checks, const CourseSettings& settings);

/// Appends a row with no points for each student and check. The file keeps its time, which dates decisions.
void add_rows_to_fill_in(const Path& file, const std::vector<std::pair<std::string, std::string>>& rows);

}  // namespace cugrade
