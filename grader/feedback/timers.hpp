#pragma once

// The words for printed times that are unfair. Each message is to follow the labels of the timers that share
// it.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "score/finding.hpp"
#include "score/phase.hpp"

namespace cugrade::feedback {

struct TimerFinding {
  Finding finding;
  std::vector<std::string> labels;
};

/// `position` is as in a TimerRule.
Finding missing_time(const std::vector<std::string>& labels, std::optional<int> position,
                     std::span<const std::string_view> printed);
Finding left_out(Phase phase, const SourceLine& where);
/// Where no one line is to blame.
Finding partly_timed(Phase phase);
/// `lines` has at least one.
Finding wrongly_timed(Phase phase, const std::vector<SourceLine>& lines);
Finding too_coarse(double resolution_ms, const SourceLine& where);
Finding wrong_scale(double runs, const SourceLine& where);
Finding drops_seconds(const SourceLine& clock_read);
/// `share` is of the real launch's memory traffic.
Finding small_launch(double share, const SourceLine& where);
Finding stopped_too_early(const SourceLine& clock_read, const SourceLine& launch);

/// For a number with this label, on this line of the output, counted from 0.
std::string name_of_time(const std::string& label, std::size_t line);
Finding with_labels(const TimerFinding& shared);

}  // namespace cugrade::feedback
