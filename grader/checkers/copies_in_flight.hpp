#pragma once

#include <vector>

#include "checkers/race_judge.hpp"

namespace cugrade::emulator {

/// The words of a block's shared memory that an asynchronous copy has yet to land in. No barrier orders an
/// access with such a copy, and neither does being the thread that started it.
class CopiesInFlight {
 public:
  bool is_empty() const { return count_ == 0; }
  void clear();

  /// The `silent` lanes bring the values that are there already.
  void add(const MemoryAccess& copy, const Visit& visit, Lanes lanes, Lanes silent);
  void remove(const MemoryAccess& copy, Lanes lanes);
  void check(const MemoryAccess& access, const Visit& visit, Lanes lanes, RaceJudge& judge) const;

 private:
  struct Word {
    /// It has no code unless a copy is in flight.
    Visit copy;
    std::uint8_t lane = 0;
    bool is_silent = false;
  };

  std::vector<Word> words_;
  std::size_t count_ = 0;
};

}  // namespace cugrade::emulator
