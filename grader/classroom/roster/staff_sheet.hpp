#pragma once

// `staff.csv`: what staff decide about single students. No regrade touches it.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "classroom/roster/roster.hpp"
#include "classroom/roster/settings.hpp"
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

/// All that the sheet says of one student.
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
};

/// By student id.
using StaffSheet = std::map<std::string, StaffDecisions>;

/// The header row alone.
std::string empty_staff_sheet();

StaffSheet load_staff_sheet(const Path& file, const Directory& directory,
                            const std::vector<CheckOutline>& checks, const CourseSettings& settings);

}  // namespace cugrade
