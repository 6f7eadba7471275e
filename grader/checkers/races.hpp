#pragma once

// Finds races in shared and global memory: two threads reach one byte, one of them writes, they are not both
// atomics or flags, and ThreadOrder does not order them.
//
// Threads that store the same value do not race with each other, and each may read that value back. A barrier
// orders all of a block's shared memory, so its history starts afresh there. While only loads follow it, or
// only atomics, they are merely logged, which makes most of a tiled kernel or a histogram nearly free.
//
// An asynchronous copy may write at any time from its start to its landing. So it must follow all earlier
// accesses when it starts, nothing may reach its target in between, and it is a write when it lands.

#include <vector>

#include "checkers/copies_in_flight.hpp"
#include "checkers/footprint.hpp"
#include "checkers/history.hpp"
#include "checkers/locks.hpp"
#include "checkers/race_judge.hpp"

namespace cugrade::emulator {

class RaceChecker {
 public:
  RaceChecker(Casebook& casebook, CodeFlow& flow)
      : flow_(flow), judge_(casebook, flow), locks_(order_, judge_) {}

  /// Past this many bytes the history of global memory starts afresh, which can only hide a race.
  void set_memory_limit(std::size_t bytes) { memory_limit_ = bytes; }

  void launch_started(const Kernel& kernel) { judge_.launch_started(kernel); }
  void launch_ended();
  /// From now on it looks only within each block, and throws NeedsOrder at what may be a race.
  void become_deputy() { is_deputy_ = true; }
  void block_started(std::uint64_t block);
  void block_ended(std::uint64_t block);
  void barrier_completed(std::uint64_t block);
  void warp_met(const WarpMeeting& meeting) { order_.warp_met(meeting); }
  void phase_event(const Actor& actor, Address barrier, PhaseEvent event) {
    order_.phase_event(actor, barrier, event);
  }
  void fenced(const Actor& actor, Scope scope);
  void accessed(const MemoryAccess& access, const Footprint& footprint, Lanes lanes);
  void copy_started(const MemoryAccess& access, Lanes lanes);
  void copy_landed(const MemoryAccess& access, Lanes lanes);

 private:
  struct LoggedAccess {
    Visit visit;
    Lanes lanes;
    std::uint32_t size;
    Stretches stretches;
    Address first;
    std::shared_ptr<Distances> distances;
  };

  struct BlockState {
    History shared;
    CopiesInFlight in_flight;
    std::vector<LoggedAccess> log;
    std::size_t logged = 0;
    bool is_logging = true;
    /// The warps whose last deed was a fence.
    std::uint32_t just_fenced = 0;
    /// Cells of global memory below this one were made before the block started.
    History::Cell first_global_cell = 0;

    void start_phase();
  };

  class Inspection;

  Role role_of(const MemoryAccess& access, bool follows_fence);
  Role role_of_volatile_load(const MemoryAccess& access);
  /// Whether a flag's read or an atomic can be waiting for what it finds.
  bool may_poll(const Visit& visit);
  void signal(const MemoryAccess& access, Lanes lanes, bool store_changed_memory);
  Visit visit_of(const MemoryAccess& access, Role role) const;
  /// These return whether a store changed memory.
  bool visit_global(BlockState& state, Role role, const MemoryAccess& access, const Footprint& footprint,
                    Lanes lanes);
  bool visit_shared(BlockState& state, Role role, const MemoryAccess& access, const Footprint& footprint,
                    Lanes lanes);
  Inspection inspection_of_shared(BlockState& state, const Visit& visit, const MemoryAccess& access);
  void replay_log(BlockState& state);

  CodeFlow& flow_;
  RaceJudge judge_;
  ThreadOrder order_;
  Locks locks_;
  History global_;
  PerBlock<BlockState> blocks_;
  std::size_t memory_limit_ = 0;
  bool has_block_atomics_ = false;
  bool is_deputy_ = false;
};

}  // namespace cugrade::emulator
