#pragma once

#include <span>
#include <vector>

#include "checks/timer_probe.hpp"
#include "rubric/behaviour_specs.hpp"

namespace cugrade::checks {

/// The printed numbers that a timer's labels and position may mean, the likeliest first. There are several
/// only for `position: any`.
std::vector<const Reading*> readings_for(const TimerRule& rule, const FairTimingSpec& spec,
                                         std::span<const Reading> readings);

}  // namespace cugrade::checks
