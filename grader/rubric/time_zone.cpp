// The C library reads the zones. Howard Hinnant's tz ignores the rule at the end of a zone's file, which in
// the slim files of conda-forge holds all of today's daylight saving.

#include "rubric/time_zone.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <ctime>
#include <optional>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace cugrade {

TimeZone::TimeZone(std::string name) : name_(std::move(name)) {
  const char* folder = std::getenv("TZDIR");
  const Path file = Path(folder != nullptr ? folder : "/usr/share/zoneinfo") / name_;
  // The C library would take an unknown name for UTC.
  if (!is_regular_file(file) || !read_file(file).starts_with("TZif")) {
    throw InputError(
        fmt::format("this machine knows no time zone '{}'; use a name such as America/Detroit", name_));
  }
}

std::chrono::seconds TimeZone::offset_at(Moment moment) const {
  const char* own = std::getenv("TZ");
  const auto before = own != nullptr ? std::optional<std::string>(own) : std::nullopt;
  setenv("TZ", name_.c_str(), 1);
  tzset();
  const std::time_t time = moment.time_since_epoch().count();
  std::tm local{};
  localtime_r(&time, &local);
  before ? setenv("TZ", before->c_str(), 1) : unsetenv("TZ");
  return std::chrono::seconds(local.tm_gmtoff);
}

Moment TimeZone::moment_of(WallTime time, Choice choice) const {
  const std::chrono::days day(1);
  const auto offset_before = offset_at(Moment(time - day)), offset_after = offset_at(Moment(time + day));
  const auto fits = [&](std::chrono::seconds offset) { return offset_at(Moment(time - offset)) == offset; };
  const bool is_after = fits(offset_after) && (choice == Choice::latest || !fits(offset_before));
  return Moment(time - (is_after ? offset_after : offset_before));
}

}  // namespace cugrade
