// Abseil reads the zones. Howard Hinnant's tz ignores the rule at the end of a zone's file, which in the slim
// files of conda-forge holds all of today's daylight saving.

#include "classroom/roster/time_zone.hpp"

#include <absl/time/time.h>
#include <fmt/core.h>

#include "support/errors.hpp"

namespace cugrade {

struct TimeZone::Rules {
  absl::TimeZone zone;
};

TimeZone::TimeZone(const std::string& name) {
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(name, &zone)) {
    throw InputError(
        fmt::format("this machine knows no time zone '{}'; use a name such as America/Detroit", name));
  }
  rules_ = std::make_shared<const Rules>(Rules{zone});
}

std::chrono::seconds TimeZone::offset_at(Moment moment) const {
  return std::chrono::seconds(
      rules_->zone.At(absl::FromUnixSeconds(moment.time_since_epoch().count())).offset);
}

Moment TimeZone::moment_of(WallTime time, Choice choice) const {
  const absl::TimeZone::TimeInfo found = rules_->zone.At(absl::CivilSecond(1970) + time.count());
  const bool takes_second = found.kind == absl::TimeZone::TimeInfo::REPEATED && choice == Choice::latest;
  return Moment(std::chrono::seconds(absl::ToUnixSeconds(takes_second ? found.post : found.pre)));
}

}  // namespace cugrade
