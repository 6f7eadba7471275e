#pragma once

// What a printed time makes of the program's launches, beyond whether it contains a kernel.

#include <optional>
#include <vector>

#include "checks/timer_probe.hpp"

namespace cugrade::checks {

struct UnawaitedLaunch {
  const Reading* reading = nullptr;
  SourceLine launched_at;
  /// Where the clock is next read.
  SourceLine stopped_at;
};

/// The numbers that contain the call which queues a kernel, but no kernel. Those whose labels say that they
/// measure just that are left out.
std::vector<UnawaitedLaunch> unawaited_launches(const TimerProbe& probe);

struct SmallLaunch {
  const protocol::Event* timed = nullptr;
  /// Its memory traffic over that of the launch which made the results.
  double share = 0;
};

/// A timed launch that does far less than an untimed one, on which the program's results depend.
std::optional<SmallLaunch> small_launch_in(const Reading& reading, const TimerProbe& probe);

}  // namespace cugrade::checks
