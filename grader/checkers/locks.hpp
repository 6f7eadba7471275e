#pragma once

// Finds locks that lack a fence.
//
// A thread takes a lock when its exchange or compare-and-swap changes a word, and releases it by putting the
// old value back. Nothing else is taken for a lock, so tickets, flags, hash tables and compare-and-swap loops
// are left to ThreadOrder. Two holders of one lock could have come in either order. So if they reach the same
// data and one writes, each needs a fence after taking the lock, and the writer one before releasing it, all
// wide enough to include the other thread.

#include <array>
#include <map>
#include <vector>

#include "checkers/race_judge.hpp"

namespace cugrade::emulator {

class Locks {
 public:
  Locks(ThreadOrder& order, RaceJudge& judge) : order_(order), judge_(judge) {}

  void launch_ended();
  void block_ended(std::uint64_t block);
  void fenced(const Actor& actor, Scope scope);
  void barrier_completed(std::uint64_t block);

  bool cares_for(const MemoryAccess& access) const {
    return !holders_.empty() || (may_take_a_lock(access) && holds_.size() < most_holds);
  }
  void accessed(const MemoryAccess& access, const Visit& visit, Lanes lanes);

 private:
  // A lock shows its fault early. These bound the cost of atomics that are no locks.
  static constexpr std::size_t most_holds = 4096;
  static constexpr unsigned most_accesses_in_a_hold = 64;

  enum class Fence : std::uint8_t { none, block, device };
  /// A global address; or a shared one, with its block.
  using Word = std::pair<Address, std::uint64_t>;

  struct Hold {
    Word lock;
    std::uint64_t free_value = 0;
    Fence fence = Fence::none;
    bool was_released = false;
    unsigned accesses = 0;
  };

  struct Holder {
    Lanes lanes = 0;
    /// By lane, among `holds_`.
    std::array<std::uint16_t, warp_size> holds{};
  };

  struct Touch {
    Visit visit;
    unsigned lane = 0;
    std::uint16_t hold = 0;
    /// Since the lock was taken.
    Fence fence = Fence::none;
  };

  struct Touches {
    Touch read;
    Touch write;
  };

  static bool may_take_a_lock(const MemoryAccess& access) {
    return access.result_is_used && access.operation >= AtomicOperation::exchange;
  }
  static Word word_of(const MemoryAccess& access, unsigned lane);
  static std::uint64_t key_of(const Actor& actor) { return actor.block * warp_size + actor.warp; }

  void take(const MemoryAccess& access, Lanes lanes);
  /// Returns the lanes that gave up their lock.
  Lanes use(Holder& holder, const MemoryAccess& access, const Visit& visit, Lanes lanes);
  void touch(const MemoryAccess& access, const Touch& now);
  bool lacks_a_fence(const Touch& earlier, const Touch& later);
  void raise(const Holder& holder, Fence fence);

  ThreadOrder& order_;
  RaceJudge& judge_;
  std::vector<Hold> holds_;
  /// By block and warp.
  std::map<std::uint64_t, Holder> holders_;
  std::map<Word, Touches> touches_;
};

/// What an atomic found in a lane's word, and what is there now that all its lanes have acted.
std::uint64_t value_before(const MemoryAccess& atomic, unsigned lane);
std::uint64_t value_after(const MemoryAccess& atomic, unsigned lane);

}  // namespace cugrade::emulator
