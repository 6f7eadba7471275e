#include "checkers/thread_order.hpp"

#include <algorithm>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {
namespace {

/// Blocks this far apart share one record of their signals and fences, which bounds the memory and errs
/// safely.
constexpr std::uint32_t remembered_blocks = 1 << 15;

void raise_to(std::array<Moment, 32>& moments, const std::array<Moment, 32>& others) {
  for (std::size_t i = 0; i < moments.size(); ++i) moments[i] = std::max(moments[i], others[i]);
}

}  // namespace

// A warp's old meetings need no reset: they are before anything that the new block does.
void ThreadOrder::block_started(std::uint64_t block) {
  BlockState& state = blocks_.open(block);
  state.barrier = ++now_;
  state.acquired = 0;
  state.phases.reset();
  state.has_news = false;
  for (WarpState& warp : state.warps) warp.acquired = 0;
}

void ThreadOrder::launch_ended() {
  blocks_.close_all();
  releases_.clear();
}

void ThreadOrder::barrier_completed(std::uint64_t block) {
  BlockState& state = blocks_[block];
  state.barrier = ++now_;
  for (const WarpState& warp : state.warps) state.acquired = std::max(state.acquired, warp.acquired);
}

// Shuffles and votes count too. They promise no order, but their lanes have all arrived, and correct code
// leans on it.
void ThreadOrder::warp_met(const WarpMeeting& meeting) {
  const Actor& actor = meeting.actor;
  WarpState& warp = blocks_[actor.block].warps[actor.warp];
  ++now_;
  for (Lanes rest = actor.lanes; rest != 0;) {
    const unsigned lane = first_lane(rest);
    const Lanes members = (meeting.members[lane] & actor.lanes) | lane_bit(lane);
    if (members == actor.live) {
      warp.met = now_;
    } else {
      // A member that has exited did all its work before the meeting.
      meet_in_part(warp, members | (meeting.members[lane] & ~actor.live));
    }
    rest &= ~members;
  }
}

void ThreadOrder::meet_in_part(WarpState& warp, Lanes members) {
  if (!warp.lanes) warp.lanes = std::make_unique<LaneTable>();
  std::array<Moment, warp_size> seen{};
  for (const unsigned lane : each_lane(members)) {
    const auto& row = (*warp.lanes)[lane];
    for (const unsigned other : each_lane(~members)) seen[other] = std::max(seen[other], row[other]);
    seen[lane] = now_;
  }
  for (const unsigned lane : each_lane(members)) (*warp.lanes)[lane] = seen;
}

void ThreadOrder::PhaseClock::join(const PhaseClock& other) {
  raise_to(seen, other.seen);
  acquired = std::max(acquired, other.acquired);
}

void ThreadOrder::phase_event(const Actor& actor, Address barrier, PhaseEvent event) {
  BlockState& block = blocks_[actor.block];
  if (!block.phases) block.phases = std::make_unique<Phases>();
  Phases& phases = *block.phases;
  PhaseClock& own = phases.of_warp[actor.warp];
  Moment& acquired = block.warps[actor.warp].acquired;
  if (event == PhaseEvent::arrived) {
    PhaseClock& clock = phases.arrived[barrier];
    own.acquired = acquired;
    clock.join(own);
    clock.seen[actor.warp] = ++now_;
  } else if (event == PhaseEvent::completed) {
    phases.completed[barrier] = phases.arrived[barrier];
  } else {
    own.join(phases.completed[barrier]);
    acquired = std::max(acquired, own.acquired);
  }
}

void ThreadOrder::fenced(const Actor& actor, Scope scope) {
  BlockState& block = blocks_[actor.block];
  Releases& releases = block.fenced;
  const auto extend = [&, now = ++now_](Release& release) {
    release.of_block = block.barrier;
    release.of_warp[actor.warp] = now;
    if (block.phases) raise_to(release.of_warp, block.phases->of_warp[actor.warp].seen);
  };
  extend(releases.to_block);
  block.has_news = true;
  if (scope == Scope::block) return;
  extend(releases.to_device);
  // A fence passes on what its warp has acquired from the rest of the block.
  const Moment acquired = std::max(block.acquired, block.warps[actor.warp].acquired);
  for (std::size_t warp = 0; warp < releases.to_block.of_warp.size(); ++warp) {
    const Moment released = releases.to_block.of_warp[warp];
    Moment& passed_on = releases.to_device.of_warp[warp];
    passed_on = std::max(passed_on, std::min(released, acquired));
  }
}

void ThreadOrder::publish(std::uint64_t block) {
  BlockState& state = blocks_[block];
  state.has_news = false;
  Releases& published = releases_[block % remembered_blocks];
  for (const auto part : {&Releases::to_block, &Releases::to_device}) {
    (published.*part).of_block = std::max((published.*part).of_block, (state.fenced.*part).of_block);
    raise_to((published.*part).of_warp, (state.fenced.*part).of_warp);
  }
}

void ThreadOrder::signalled(const Actor& actor) {
  last_signals_.resize(remembered_blocks);
  last_signals_[actor.block % remembered_blocks] = ++now_;
}

void ThreadOrder::acquired(const Actor& actor) { blocks_[actor.block].warps[actor.warp].acquired = ++now_; }

Moment ThreadOrder::last_acquired(const Visit& visit) {
  const BlockState& block = blocks_[visit.block];
  return std::max(block.acquired, block.warps[visit.warp].acquired);
}

bool ThreadOrder::has_met_since(const Visit& earlier, unsigned earlier_lane, const Visit& later,
                                unsigned later_lane) {
  if (earlier.block != later.block) return false;
  const BlockState& block = blocks_[later.block];
  if (earlier.time < block.barrier) return true;
  if (earlier.warp == later.warp) {
    const WarpState& warp = block.warps[later.warp];
    if (earlier_lane == later_lane || earlier.time < warp.met) return true;
    if (warp.lanes && earlier.time < (*warp.lanes)[later_lane][earlier_lane]) return true;
  }
  return block.phases && earlier.time < block.phases->of_warp[later.warp].seen[earlier.warp];
}

bool ThreadOrder::is_before(const Visit& earlier, unsigned earlier_lane, const Visit& later,
                            unsigned later_lane) {
  if (has_met_since(earlier, earlier_lane, later, later_lane)) return true;
  if (last_acquired(later) <= earlier.time) return false;
  const std::uint32_t sender = earlier.block % remembered_blocks;
  // Only data needs the fence: a read is over by the time that its block signals.
  if (!writes_data(earlier.role) && !last_signals_.empty() && earlier.time < last_signals_[sender])
    return true;
  const auto releases = releases_.find(sender);
  if (releases == releases_.end()) return false;
  return (earlier.block == later.block ? releases->second.to_block : releases->second.to_device)
      .covers(earlier);
}

}  // namespace cugrade::emulator
