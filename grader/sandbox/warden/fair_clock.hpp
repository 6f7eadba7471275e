#pragma once

#include <algorithm>
#include <optional>

#include "sandbox/outcome.hpp"
#include "sandbox/warden/usage.hpp"

namespace cugrade::sandbox {

/// Measures the time that is a process's own doing: running and sleeping, but not waiting for a core or a
/// disk, nor being suspended. Two measures agree on an idle machine, and either can pass the limit:
///  - busy time is processor time, but no faster than the wall, so that threads are not charged twice;
///  - elapsed time is the wall's, less the waits. The kernel adds a wait for a core only when it is over, so
///    this one decides only while no thread is waiting.
class FairClock {
 public:
  FairClock(double limit, const Usage& usage) : limit_(limit), start_(usage), last_(usage) {}

  /// `watched` is false if the grader was not there to take an answer, so that sleeping is excused.
  void advance(double wall_seconds, const Usage& usage, bool watched) {
    constexpr double longest_believable_step = 0.25;
    const double ran = usage.running_seconds - last_.running_seconds;
    if (watched || usage.runnable) wall_ += wall_seconds;
    // A long step means that the warden was held up too, and cannot tell what happened meanwhile.
    if (watched && !usage.held_up) present_ += std::min(wall_seconds, longest_believable_step);
    if (watched && !usage.held_up && !usage.runnable)
      asleep_ += std::min(wall_seconds, longest_believable_step);
    unspent_ = std::min(unspent_ + wall_seconds, wall_seconds + longest_believable_step);
    busy_ += std::min(ran, unspent_);
    unspent_ -= std::min(ran, unspent_);
    last_ = usage;
  }

  double seconds() const { return std::max(busy_, elapsed()); }

  /// At least this much was not spent on the companion. The process may spin while that works, so the
  /// companion's time is taken off twice.
  double seconds_alone() const {
    const double companion = last_.companion_seconds - start_.companion_seconds;
    return asleep_ + std::clamp(last_.running_seconds - start_.running_seconds - 2 * companion, 0.0, busy_);
  }

  std::optional<Ending> verdict() const {
    if (busy_ > limit_ || (elapsed() > limit_ && !last_.runnable)) return Ending::time_limit;
    if (wall_ > 10 * limit_ + 30) return Ending::starved;
    return std::nullopt;
  }

 private:
  double elapsed() const {
    return present_ - (last_.waiting_for_core_seconds - start_.waiting_for_core_seconds);
  }

  double limit_;
  Usage start_;
  Usage last_;
  double wall_ = 0;
  double present_ = 0;
  double busy_ = 0;
  double asleep_ = 0;
  /// Wall time not yet matched by processor time, which the kernel reports in coarse steps.
  double unspent_ = 0;
};

}  // namespace cugrade::sandbox
