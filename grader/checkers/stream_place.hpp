#pragma once

#include <array>
#include <cstdint>

namespace cugrade::emulator {

/// By stream, the number of its last piece of work that is over. Any further streams share these places,
/// which can only hide a race.
using StreamProgress = std::array<std::uint64_t, 32>;

/// Where a piece of work stands among all the others.
struct StreamPlace {
  unsigned stream = 0;
  /// Counts the work of all streams, from 1.
  std::uint64_t number = 0;
  /// What is sure to be over before it starts.
  StreamProgress after{};
};

}  // namespace cugrade::emulator
