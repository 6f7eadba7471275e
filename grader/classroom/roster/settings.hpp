#pragma once

// `course.yaml`: how a course turns scores into grades. Nothing here changes a raw score.

#include <optional>
#include <string>
#include <vector>

#include "classroom/roster/calendar.hpp"
#include "rubric/fields.hpp"

namespace cugrade {

enum class MissingWork { blank, zero };

inline Names names_of(MissingWork /*tag*/) {
  static constexpr std::string_view names[] = {"blank", "zero"};
  return names;
}

/// Which of a student's attempts counts.
enum class Resubmission { latest, latest_on_time, first };

inline Names names_of(Resubmission /*tag*/) {
  static constexpr std::string_view names[] = {"latest", "latest-on-time", "first"};
  return names;
}

/// What the late penalty is a percentage of.
enum class PenaltyBase { earned, maximum };

inline Names names_of(PenaltyBase /*tag*/) {
  static constexpr std::string_view names[] = {"earned", "maximum"};
  return names;
}

struct LateRules {
  /// For each day begun.
  double percent_per_day = 0;
  PenaltyBase of = PenaltyBase::earned;
  std::size_t grace_minutes = 0;
  /// Work that is more days late than this earns nothing.
  std::optional<std::size_t> zero_after_days;

  bool charges() const { return percent_per_day > 0 || zero_after_days; }
};

struct SlurmSettings {
  /// Arguments of sbatch.
  std::vector<std::string> options;
  std::vector<std::string> modules;
  std::size_t students_per_task = 50;
  std::size_t max_tasks = 100;
  /// How many tasks may run at once; 0 leaves it to the site.
  std::size_t running_tasks = 0;
};

/// The settings that apply to one assignment.
struct CourseSettings {
  Calendar calendar;
  /// Relative to the course.
  std::string roster;
  /// An address at this domain gives the username of a student who has none.
  std::string email_domain;
  SlurmSettings slurm;

  MissingWork missing = MissingWork::blank;
  Resubmission resubmission = Resubmission::latest;
  LateRules late;

  std::optional<Moment> due;
  /// The gradebook's name for the assignment; empty means its title.
  std::string grade_item;
  /// The gradebook's maximum; by default the rubric's.
  std::optional<double> out_of;
  /// What stands before the login in the names of students' repositories.
  std::string repository_prefix;
};

/// Refuses entries for assignments that are not among `assignment_names`, unless that is empty.
CourseSettings read_course_settings(const Field& document, const std::string& assignment,
                                    const std::vector<std::string>& assignment_names);

}  // namespace cugrade
