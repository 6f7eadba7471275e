#include "classroom/roster/calendar.hpp"

#include <date/date.h>
#include <fmt/core.h>

#include <sstream>

#include "classroom/roster/spelling.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

using namespace std::chrono_literals;

struct WrittenTime {
  WallTime time;
  /// A day, a minute or a second: the finest unit written.
  std::chrono::seconds precision;
  std::optional<std::chrono::minutes> offset;
};

/// Takes what `format` describes off the front of `text`.
template <class Value>
bool take_formatted(std::string& text, const char* format, Value& value) {
  std::istringstream stream(text + '\n');
  date::from_stream(stream, format, value);
  if (stream.fail()) return false;
  text.erase(0, stream.eof() ? text.size() : static_cast<std::size_t>(stream.tellg()));
  text = trimmed(text);
  return true;
}

bool read_offset(std::string text, WrittenTime& written) {
  if (text.empty()) return true;
  std::chrono::minutes offset = 0min;
  if (text != "z" && text != "utc") {
    const char sign = text.front();
    text.erase(0, 1);
    if (text.size() == 2) text += "00";
    if ((sign != '+' && sign != '-') || text.size() < 4) return false;
    if (!take_formatted(text, text[2] == ':' ? "%H:%M" : "%H%M", offset) || !text.empty()) return false;
    if (sign == '-') offset = -offset;
  }
  written.offset = offset;
  return true;
}

std::optional<WrittenTime> with_time_of_day(date::local_days day, std::string text) {
  if (text.empty()) return WrittenTime{day.time_since_epoch(), 24h};
  if (text.front() == 't' || text.front() == ',') text = trimmed(text.substr(1));
  for (const char* format : {"%I:%M:%S %p", "%I:%M %p", "%I %p", "%H:%M:%S", "%H:%M"}) {
    std::string rest = text;
    std::chrono::microseconds since_midnight{};
    if (!take_formatted(rest, format, since_midnight) || since_midnight >= 24h) continue;
    const bool has_seconds = std::string_view(format).find("%S") != std::string_view::npos;
    WrittenTime written{day.time_since_epoch() + date::floor<std::chrono::seconds>(since_midnight),
                        has_seconds ? 1s : 60s};
    if (read_offset(rest, written)) return written;
  }
  return std::nullopt;
}

std::optional<WrittenTime> written_as(std::string_view text,
                                      std::initializer_list<const char*> date_formats) {
  for (const char* format : date_formats) {
    std::string rest = folded(text);
    date::year_month_day day{};
    if (!take_formatted(rest, format, day) || day.year() < date::year(2000)) continue;
    if (auto written = with_time_of_day(date::local_days(day), rest)) return written;
  }
  return std::nullopt;
}

std::optional<WrittenTime> written_plainly(std::string_view text) {
  return written_as(text, {"%Y-%m-%d", "%Y/%m/%d", "%b %d, %Y", "%b %d %Y", "%d %b %Y", "%d %b, %Y",
                           "%d-%b-%Y", "%d.%m.%Y"});
}

std::optional<WrittenTime> written_with_slashes(std::string_view text, std::optional<DateOrder> order) {
  const auto month_first = written_as(text, {"%m/%d/%Y", "%m/%d/%y"});
  const auto day_first = written_as(text, {"%d/%m/%Y", "%d/%m/%y"});
  if (order) return order == DateOrder::month_day ? month_first : day_first;
  if (month_first && day_first && month_first->time != day_first->time) {
    throw InputError(fmt::format(
        "'{}' could be either of two days; write it as year-month-day, or set date_order in course.yaml",
        text));
  }
  return month_first ? month_first : day_first;
}

}  // namespace

Moment Calendar::read(std::string_view text, bool last_second) const {
  auto written = written_plainly(text);
  if (!written) written = written_with_slashes(text, order_);
  if (!written) throw InputError(fmt::format("'{}' is not a date and time such as 2027-02-03 23:59", text));
  const WallTime time = written->time + (last_second ? written->precision - 1s : 0s);
  if (written->offset) return Moment(time - *written->offset);
  if (!zone_) {
    throw InputError(fmt::format("'{}' needs a time zone; set time_zone in course.yaml", text));
  }
  return zone_->moment_of(time, last_second ? TimeZone::Choice::latest : TimeZone::Choice::earliest);
}

Moment Calendar::read_deadline(std::string_view text) const { return read(text, true); }

Moment Calendar::read_moment(std::string_view text) const { return read(text, false); }

Moment Calendar::moment_of(WallTime time) const {
  return zone_ ? zone_->moment_of(time, TimeZone::Choice::earliest) : Moment(time);
}

WallTime Calendar::wall_time_of(Moment moment) const {
  return moment.time_since_epoch() + (zone_ ? zone_->offset_at(moment) : 0s);
}

Moment Calendar::later(Moment moment, std::chrono::seconds span) const {
  if (!zone_ || span == 0s) return moment + span;
  return zone_->moment_of(wall_time_of(moment) + span, TimeZone::Choice::latest);
}

std::string Calendar::show(Moment moment) const {
  const WallTime time = wall_time_of(moment);
  const std::chrono::seconds offset = time - moment.time_since_epoch();
  std::ostringstream text;
  date::to_stream(text, "%F %T %Ez", date::local_seconds(time), nullptr, &offset);
  return text.str();
}

std::optional<WallTime> wall_time_in(std::string_view text) {
  const auto written = written_plainly(text);
  if (!written || written->offset) return std::nullopt;
  return written->time;
}

}  // namespace cugrade
