#pragma once

#include <chrono>
#include <string>

namespace cugrade {

using Moment = std::chrono::sys_seconds;

/// What a clock on the wall showed, as seconds since it showed 1970-01-01 00:00.
using WallTime = std::chrono::seconds;

/// One of the system's time zones. It borrows the variable TZ, so use it while no other thread runs.
class TimeZone {
 public:
  /// An IANA name, such as America/Detroit. An unknown one is an InputError.
  explicit TimeZone(std::string name);

  std::chrono::seconds offset_at(Moment moment) const;

  enum class Choice { earliest, latest };
  /// `choice` settles a time that the clock showed twice. One that it skipped counts from before the change.
  Moment moment_of(WallTime time, Choice choice) const;

 private:
  std::string name_;
};

}  // namespace cugrade
