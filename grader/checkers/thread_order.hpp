#pragma once

// Whether an earlier access is ordered before what a thread does now.
//
// The emulator runs one warp at a time, so one counter gives every event a time, and most of a vector clock
// shrinks to a few of those: the block's last barrier, and the warp's last meeting. Only meetings of part of
// a warp need a table of lanes. Lanes of a warp are otherwise unordered, as they are on a card since Volta.
//
// Flags, tickets and locks follow the release and acquire pattern, judged leniently. A write is released once
// its warp has fenced, or any warp of its block has fenced after a barrier, and the block has then given a
// signal that changed something. A warp acquires all that is released whenever it uses the result of an
// atomic or reads a flag, at whatever address, and a barrier passes that on to its block. So a missing fence
// is found, and the wrong lock is not. Every simplification errs towards "ordered".
//
// A memory barrier carries a vector clock of warps, from those that arrive to those that see its phase end.

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "checkers/per_block.hpp"
#include "emulator/observer.hpp"

namespace cugrade::emulator {

using Moment = std::uint64_t;

/// What an access is to other threads. A `possible_flag` is a write like any other, until a thread polls it.
enum class Role : std::uint8_t { read, write, possible_flag, flag_read, flag_write, atomic };

inline bool writes_data(Role role) { return role == Role::write || role == Role::possible_flag; }

/// One warp's access.
struct Visit {
  Moment time = 0;
  const Instruction* code = nullptr;
  const SourceLine* line = nullptr;
  std::uint32_t block = 0;
  std::uint8_t warp = 0;
  Role role = Role::read;
  std::uint8_t element_size = 0;
};

class ThreadOrder {
 public:
  void block_started(std::uint64_t block);
  void block_ended(std::uint64_t block) { blocks_.close(block); }
  void launch_ended();

  void barrier_completed(std::uint64_t block);
  void warp_met(const WarpMeeting& meeting);
  void phase_event(const Actor& actor, Address barrier, PhaseEvent event);
  void fenced(const Actor& actor, Scope scope);
  void signalled(const Actor& actor);
  /// Whether the block has fenced since it last published.
  bool has_news(std::uint64_t block) { return blocks_[block].has_news; }
  /// Lets others acquire what the block's fences have released.
  void publish(std::uint64_t block);
  void acquired(const Actor& actor);

  Moment now() const { return now_; }
  /// When the warp last acquired; 0 if it never has.
  Moment last_acquired(const Visit& visit);
  /// Whether one thread does both, or a barrier or a meeting of their warp lies between.
  bool has_met_since(const Visit& earlier, unsigned earlier_lane, const Visit& later, unsigned later_lane);
  bool is_before(const Visit& earlier, unsigned earlier_lane, const Visit& later, unsigned later_lane);

 private:
  /// For each lane, up to when it has seen each other lane's accesses.
  using LaneTable = std::array<std::array<Moment, warp_size>, warp_size>;

  /// What has been passed on through memory barriers.
  struct PhaseClock {
    /// By warp, up to when its accesses are known.
    std::array<Moment, 32> seen{};
    Moment acquired = 0;

    void join(const PhaseClock& other);
  };

  struct Phases {
    std::array<PhaseClock, 32> of_warp;
    /// By barrier.
    std::unordered_map<Address, PhaseClock> arrived;
    std::unordered_map<Address, PhaseClock> completed;
  };

  struct WarpState {
    Moment met = 0;
    Moment acquired = 0;
    std::unique_ptr<LaneTable> lanes;
  };

  /// Up to when accesses have been released, to the block or to the whole device.
  struct Release {
    Moment of_block = 0;
    std::array<Moment, 32> of_warp{};

    bool covers(const Visit& visit) const { return visit.time < std::max(of_block, of_warp[visit.warp]); }
  };

  struct Releases {
    Release to_block;
    Release to_device;
  };

  struct BlockState {
    Moment barrier = 0;
    Moment acquired = 0;
    std::array<WarpState, 32> warps;
    /// Null until the block uses a memory barrier.
    std::unique_ptr<Phases> phases;
    /// What earlier blocks left here is older than all that this one does.
    Releases fenced;
    bool has_news = false;
  };

  void meet_in_part(WarpState& warp, Lanes members);

  Moment now_ = 1;
  PerBlock<BlockState> blocks_;
  // These outlast their blocks.
  std::unordered_map<std::uint32_t, Releases> releases_;
  std::vector<Moment> last_signals_;
};

}  // namespace cugrade::emulator
