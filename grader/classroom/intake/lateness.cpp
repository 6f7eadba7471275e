#include "classroom/intake/lateness.hpp"

#include <algorithm>

namespace cugrade::classroom {
namespace {

bool is_past(Moment moment, std::optional<Moment> due, const LateRules& rules) {
  return due && moment > *due + std::chrono::minutes(rules.grace_minutes);
}

}  // namespace

Timing timing_at(Moment submitted, TimeSource source, std::optional<Moment> due,
                 const CourseSettings& settings) {
  Timing timing{source, submitted};
  if (!is_past(submitted, due, settings.late)) return timing;
  // By the wall clock, so that the day on which daylight saving ends is still one day.
  const auto overdue = settings.calendar.wall_time_of(submitted) - settings.calendar.wall_time_of(*due);
  timing.days_late = std::max<std::int64_t>(1, std::chrono::ceil<std::chrono::days>(overdue).count());
  return timing;
}

std::optional<Moment> lms_moment_of(const Attempt& attempt, const Calendar& calendar) {
  return attempt.lms_time ? calendar.moment_of(*attempt.lms_time) : attempt.lms_moment;
}

Timing timing_of(const Attempt& attempt, Origin origin, std::optional<Moment> due,
                 const CourseSettings& settings) {
  if (const std::optional<Moment> time = lms_moment_of(attempt, settings.calendar))
    return timing_at(*time, TimeSource::lms, due, settings);
  const bool seen_in_time = due && !is_past(attempt.collected, due, settings.late);
  if (attempt.lms_late && !(seen_in_time && *attempt.lms_late)) {
    return {.source = TimeSource::lms, .late_by_unknown_days = *attempt.lms_late};
  }
  if (seen_in_time || !due) return timing_at(attempt.collected, TimeSource::collected, due, settings);

  // That we collected it late says nothing against the student: only we may have been late.
  Timing timing;
  if (attempt.committed) {
    timing = timing_at(std::min(*attempt.committed, attempt.collected), TimeSource::commit, due, settings);
  }
  if (!attempt.absent || !is_past(*attempt.absent, due, settings.late)) return timing;
  // What we fetched ourselves was not there then, whatever its date. A clone may just have been out of date.
  if (origin == Origin::url && !(timing.submitted > attempt.absent)) {
    return timing_at(*attempt.absent, TimeSource::collected, due, settings);
  }
  timing.changed_after_deadline = !timing.is_late();
  return timing;
}

double late_penalty(std::size_t days_late, double earned, double max_score, const LateRules& rules) {
  if (rules.zero_after_days && days_late > *rules.zero_after_days) return earned;
  const double base = rules.of == PenaltyBase::earned ? earned : max_score;
  return std::min(earned, base * rules.percent_per_day / 100 * static_cast<double>(days_late));
}

}  // namespace cugrade::classroom
