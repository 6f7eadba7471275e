#pragma once

// The host writes to pinned and managed memory unseen. So new memory of those kinds is filled with one
// unlikely word, and what still holds that word when work runs has not been written. Of a large allocation
// only the two ends are filled, and the rest counts as written.

#include <map>
#include <vector>

#include "device/observed.hpp"

namespace cugrade::device {

/// In every run, since the program can see it.
void fill_with_unlikely_word(emulator::Memory& memory, const emulator::Allocation& allocation,
                             std::uint64_t seed);

class HostWrites {
 public:
  explicit HostWrites(const Observed& observed) : observed_(observed) {}

  /// The allocation has just been filled.
  void follow(const emulator::Allocation& allocation);
  /// Tells the checkers of what has been written since the last call.
  void catch_up();

  /// Of words.
  struct Run {
    std::size_t first = 0;
    std::size_t end = 0;
  };

 private:
  struct Followed {
    std::vector<Run> untouched;
    std::size_t changed_words = 0;
    /// Some word has changed in one half only.
    bool has_narrow_writes = false;
  };

  void look_at(const emulator::Allocation& allocation, Followed& followed);

  const Observed& observed_;
  std::map<emulator::Address, Followed> followed_;
  std::uint64_t words_looked_at_ = 0;
};

}  // namespace cugrade::device
