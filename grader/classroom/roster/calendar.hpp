#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "classroom/roster/time_zone.hpp"
#include "support/names.hpp"

namespace cugrade {

/// How to read 2/3/2027.
enum class DateOrder { month_day, day_month };

inline Names names_of(DateOrder /*tag*/) {
  static constexpr std::string_view names[] = {"month-day", "day-month"};
  return names;
}

/// The course's time zone and way of writing dates. What it cannot read is an InputError that says why.
class Calendar {
 public:
  /// An IANA name, such as America/Detroit.
  void set_zone(const std::string& name) { zone_.emplace(name); }
  void set_date_order(DateOrder order) { order_ = order; }

  /// The last second of what `text` names: of the day if it has no time, of the minute if it has no seconds.
  Moment read_deadline(std::string_view text) const;
  /// The first second of what `text` names.
  Moment read_moment(std::string_view text) const;

  /// Where the clock showed that time twice, the first. With no zone, in UTC.
  Moment moment_of(WallTime time) const;
  WallTime wall_time_of(Moment moment) const;
  /// The same clock time plus `span`, so that a day is a day when daylight saving starts or ends.
  Moment later(Moment moment, std::chrono::seconds span) const;

  /// "2027-02-03 21:05:00 -05:00".
  std::string show(Moment moment) const;

 private:
  Moment read(std::string_view text, bool last_second) const;

  std::optional<TimeZone> zone_;
  std::optional<DateOrder> order_;
};

/// "Feb 3, 2027 9:05 PM" and other forms that need no setting; nothing if it is not one.
std::optional<WallTime> wall_time_in(std::string_view text);

}  // namespace cugrade
