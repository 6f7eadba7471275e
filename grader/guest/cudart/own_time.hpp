#pragma once

// Under `cugrade run`, a program's clocks stand still while the emulator works, and are put forward by what
// the device estimates. So its own code takes the time that it does, and a CUDA call what it would on a card.

#include <chrono>

namespace cugrade::guest {

/// Set before the program starts, and never again.
inline bool reads_estimates = false;

/// Nothing is kept track of until the program starts a timer.
void start_own_time();
bool has_own_time();
/// Since then, outside the runtime.
std::chrono::nanoseconds own_time();

/// What has to be taken off a real clock, or a real processor clock.
std::chrono::nanoseconds time_in_the_runtime(bool of_the_processor);

/// While any exists, own time stands still.
class OwnTimeOut {
 public:
  OwnTimeOut();
  OwnTimeOut(const OwnTimeOut&) = delete;
  OwnTimeOut& operator=(const OwnTimeOut&) = delete;
  ~OwnTimeOut();

 private:
  bool counts_ = has_own_time();
};

}  // namespace cugrade::guest
