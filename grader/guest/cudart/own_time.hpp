#pragma once

// Under `cugrade run`, a program's clocks stand still while the emulator works, and are put forward by what
// the device estimates. So its own code takes the time that it does, and a CUDA call what it would on a card.

#include <chrono>
#include <ctime>

namespace cugrade::guest {

/// Set before the program starts, and never again.
inline bool reads_estimates = false;

/// Nothing is kept track of until the program starts a timer.
void start_own_time();
bool has_own_time();
/// Since then, and up to the present OwnTimeOut.
std::chrono::nanoseconds own_time();

/// What the clock would read if only own time had passed since then. Ask during an OwnTimeOut.
std::chrono::nanoseconds own_reading_of(clockid_t clock);

/// While any exists, own time stands still.
class OwnTimeOut {
 public:
  OwnTimeOut();
  OwnTimeOut(const OwnTimeOut&) = delete;
  OwnTimeOut& operator=(const OwnTimeOut&) = delete;
  ~OwnTimeOut();
};

}  // namespace cugrade::guest
