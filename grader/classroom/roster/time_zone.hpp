#pragma once

#include <chrono>
#include <memory>
#include <string>

namespace cugrade {

using Moment = std::chrono::sys_seconds;

/// What a clock on the wall showed, as seconds since it showed 1970-01-01 00:00.
using WallTime = std::chrono::seconds;

/// One of the system's time zones.
class TimeZone {
 public:
  /// An IANA name, such as America/Detroit. An unknown one is an InputError.
  explicit TimeZone(const std::string& name);

  std::chrono::seconds offset_at(Moment moment) const;

  enum class Choice { earliest, latest };
  /// `choice` settles a time that the clock showed twice. One that it skipped counts from before the change.
  Moment moment_of(WallTime time, Choice choice) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace cugrade
