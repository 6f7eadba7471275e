#pragma once

#include <optional>

#include "classroom/intake/record.hpp"

namespace cugrade::classroom {

/// Whose word a time of submission rests on.
enum class TimeSource { unknown, staff, lms, collected, commit };

inline Names names_of(TimeSource /*tag*/) {
  static constexpr std::string_view names[] = {"unknown", "staff", "lms", "collected", "commit"};
  return names;
}

struct Timing {
  TimeSource source = TimeSource::unknown;
  std::optional<Moment> submitted;
  /// Days begun since the deadline.
  std::size_t days_late = 0;
  /// The LMS calls it late, and does not say by how much.
  bool late_by_unknown_days = false;
  /// It seems on time, yet other work was in its place after the deadline.
  bool changed_after_deadline = false;

  bool is_late() const { return days_late > 0 || late_by_unknown_days; }
};

/// When the LMS says that it came in.
std::optional<Moment> lms_moment_of(const Attempt& attempt, const Calendar& calendar);

/// Uses the best evidence there is. `due` is the student's own deadline.
Timing timing_of(const Attempt& attempt, Origin origin, std::optional<Moment> due,
                 const CourseSettings& settings);

Timing timing_at(Moment submitted, TimeSource source, std::optional<Moment> due,
                 const CourseSettings& settings);

/// The points that lateness costs: at most `earned`.
double late_penalty(std::size_t days_late, double earned, double max_score, const LateRules& rules);

}  // namespace cugrade::classroom
