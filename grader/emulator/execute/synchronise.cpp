#include "emulator/execute/synchronise.hpp"

#include <algorithm>

#include "emulator/execute/lanewise.hpp"

namespace cugrade::emulator {
namespace {

using State = Group::State;

/// An operand that is the same in all of a group's lanes.
u32 uniform_operand(Warp& warp, const Group& group, unsigned slot) {
  warp.enter(group.frame);
  return warp.row<u32>(group.block->last.slots[slot])[first_lane(group.lanes)];
}

unsigned barrier_of(Warp& warp, const Group& group) { return uniform_operand(warp, group, 2) % 16; }

void leave_barrier(Warp& warp, const Barrier& barrier) {
  for (Group& group : warp.groups) {
    warp.enter(group.frame);
    const Instruction& last = group.block->last;
    const auto kind = static_cast<BarrierKind>(last.variant);
    if (kind == BarrierKind::count) {
      write_row(warp.row<u32>(last.slots[0]), group.lanes, [&](unsigned) { return barrier.true_predicates; });
    } else if (kind == BarrierKind::all || kind == BarrierKind::any) {
      const bool result = barrier.true_predicates >= (kind == BarrierKind::all ? barrier.threads : 1);
      write_predicate(warp.predicate(last.slots[1]), result ? all_lanes : 0, group.lanes);
    }
    // Resting lets the block's warps leave in order.
    group = moved_on(group, group.lanes, State::resting);
  }
}

void complete_barrier_if_full(Run& run, ThreadBlock& block, unsigned number) {
  Barrier& barrier = block.barriers[number];
  const bool is_full = barrier.expected_warps == 0
                           ? (block.live_warps & ~barrier.arrived_warps) == 0
                           : static_cast<u32>(std::popcount(barrier.arrived_warps)) >= barrier.expected_warps;
  if (!is_full) return;
  for (Observer* observer : run.observers) observer->barrier_completed(block.index);
  for (const unsigned index : each_lane(barrier.waiting_warps)) leave_barrier(*block.warps[index], barrier);
  barrier = {};
  block.barriers_in_use &= ~(1U << number);
}

/// A warp arrives once all of its live lanes are at the same barrier, by whichever instructions.
void arrive_if_whole(Warp& warp) {
  const auto is_at_barrier = [](const Group& group) { return group.state == State::at_barrier; };
  if (warp.groups.empty() || !std::all_of(warp.groups.begin(), warp.groups.end(), is_at_barrier)) return;
  const Group& first = warp.groups.front();
  const unsigned number = barrier_of(warp, first);
  for (const Group& group : warp.groups) {
    if (barrier_of(warp, group) != number) return;
  }
  Barrier& barrier = warp.block->barriers[number];
  warp.block->barriers_in_use |= 1U << number;
  barrier.arrived_warps |= 1U << warp.index;
  barrier.expected_warps = (uniform_operand(warp, first, 3) + warp_size - 1) / warp_size;
  for (const Group& group : warp.groups) {
    const Instruction& last = group.block->last;
    if (static_cast<BarrierKind>(last.variant) <= BarrierKind::arrive) continue;
    warp.enter(group.frame);
    barrier.threads += std::popcount(group.lanes);
    barrier.true_predicates += std::popcount(warp.predicate(last.slots[4]) & group.lanes);
  }
  if (static_cast<BarrierKind>(first.block->last.variant) == BarrierKind::arrive) {
    leave_barrier(warp, barrier);
  } else {
    barrier.waiting_warps |= 1U << warp.index;
  }
  complete_barrier_if_full(*warp.run, *warp.block, number);
}

WarpFunction function_of(const Group& group) { return static_cast<WarpFunction>(group.block->last.variant); }

WarpOperation operation_of(WarpFunction function) {
  if (function == WarpFunction::sync) return WarpOperation::sync;
  if (function <= WarpFunction::shuffle_index) return WarpOperation::shuffle;
  if (function <= WarpFunction::vote_ballot || function == WarpFunction::elect) return WarpOperation::vote;
  return function <= WarpFunction::match_all ? WarpOperation::match : WarpOperation::reduction;
}

u32 combined(WarpFunction reduction, u32 a, u32 b) {
  if (reduction == WarpFunction::reduce_add) return a + b;
  if (reduction == WarpFunction::reduce_and) return a & b;
  if (reduction == WarpFunction::reduce_or) return a | b;
  if (reduction == WarpFunction::reduce_xor) return a ^ b;
  if (reduction == WarpFunction::reduce_minimum) return std::min(a, b);
  if (reduction == WarpFunction::reduce_maximum) return std::max(a, b);
  return reduction == WarpFunction::reduce_signed_minimum ? std::min<s32>(a, b) : std::max<s32>(a, b);
}

/// Lanes that carry out one warp-wide operation, perhaps from several instructions. All contribute, then all
/// take.
class Meeting {
 public:
  void contribute(Warp& warp, const Group& group) {
    warp.enter(group.frame);
    const auto& slots = group.block->last.slots;
    lanes_ |= group.lanes;
    write_row(members_.data(), group.lanes,
              [row = warp.row<u32>(slots[2])](unsigned lane) { return row[lane]; });
    const WarpOperation operation = operation_of(function_of(group));
    if (operation == WarpOperation::vote) votes_ |= warp.predicate(slots[3]) & group.lanes;
    if (operation == WarpOperation::shuffle || operation == WarpOperation::reduction) {
      write_row(values_.data(), group.lanes,
                [row = warp.row<u32>(slots[3])](unsigned lane) { return row[lane]; });
    }
    if (operation == WarpOperation::match) {
      for (const unsigned lane : each_lane(group.lanes)) keys_[lane] = warp.row<u64>(slots[3])[lane];
    }
  }

  void take(Warp& warp, const Group& group) {
    warp.enter(group.frame);
    const WarpFunction function = function_of(group);
    if (function == WarpFunction::sync) return;
    const auto& slots = group.block->last.slots;
    u32* results = warp.row<u32>(slots[0]);
    Lanes truths = 0;
    if (operation_of(function) == WarpOperation::shuffle) {
      truths = shuffle(function, group.lanes, warp.row<u32>(slots[4]), warp.row<u32>(slots[5]), results);
    } else if (operation_of(function) == WarpOperation::reduction) {
      reduce(function, group.lanes, results);
    } else {
      for (const unsigned lane : each_lane(group.lanes))
        truths |= Lanes{poll(function, lane, results[lane])} << lane;
    }
    write_predicate(warp.predicate(slots[1]), truths, group.lanes);
  }

  void report(Warp& warp, const Group& group) const {
    if (!warp.is_observed) return;
    warp.enter(group.frame);
    const WarpMeeting meeting{warp.actor(group.block->last, lanes_), operation_of(function_of(group)),
                              members_.data(), read_absent_lane_, sources_.data()};
    for (Observer* observer : warp.run->observers) observer->warp_met(meeting);
  }

 private:
  Lanes shuffle(WarpFunction function, Lanes lanes, const u32* distances, const u32* clamps, u32* results) {
    Lanes in_range = 0;
    for (const unsigned lane : each_lane(lanes)) {
      const int self = lane, distance = distances[lane] % warp_size, segment = clamps[lane] >> 8 & 31;
      const int bound = (self & segment) | (clamps[lane] & 31 & ~segment);
      const int wanted = function == WarpFunction::shuffle_up     ? self - distance
                         : function == WarpFunction::shuffle_down ? self + distance
                         : function == WarpFunction::shuffle_butterfly
                             ? self ^ distance
                             : (self & segment) | (distance & ~segment);
      const bool is_valid = function == WarpFunction::shuffle_up ? wanted >= bound : wanted <= bound;
      const unsigned source = is_valid ? wanted : self;
      in_range |= Lanes{is_valid} << lane;
      read_absent_lane_ |= (~lanes_ >> source & 1) << lane;
      sources_[lane] = source;
      results[lane] = values_[source];
    }
    return in_range;
  }

  void reduce(WarpFunction function, Lanes lanes, u32* results) const {
    while (lanes != 0) {
      const unsigned first = first_lane(lanes);
      const Lanes others = members_[first] & lanes_ & ~lane_bit(first);
      u32 total = values_[first];
      for (const unsigned lane : each_lane(others)) total = combined(function, total, values_[lane]);
      write_row(results, (others | lane_bit(first)) & lanes, [=](unsigned) { return total; });
      lanes &= ~(others | lane_bit(first));
    }
  }

  /// A vote, a match or an election: sets the lane's result and returns its predicate.
  bool poll(WarpFunction function, unsigned lane, u32& result) const {
    const Lanes members = members_[lane] & lanes_;
    if (function == WarpFunction::elect) return (result = first_lane(members)) == lane;
    result = votes_ & members;
    if (function == WarpFunction::vote_any) return result != 0;
    if (function == WarpFunction::vote_uniform) return result == 0 || result == members;
    if (function <= WarpFunction::vote_ballot) return result == members;
    result = 0;
    for (const unsigned other : each_lane(members)) result |= Lanes{keys_[other] == keys_[lane]} << other;
    if (function == WarpFunction::match_all && result != members) result = 0;
    return result == members;
  }

  Lanes lanes_ = 0;
  Lanes votes_ = 0;
  Lanes read_absent_lane_ = 0;
  std::array<Lanes, warp_size> members_{};
  /// A lane that takes no part reads as 0.
  std::array<u32, warp_size> values_{};
  std::array<u8, warp_size> sources_{};
  std::array<u64, warp_size> keys_;
};

/// The lanes that wait at this kind of operation with this member mask.
Lanes waiting_with(Warp& warp, WarpFunction function, Lanes members) {
  Lanes lanes = 0;
  for (const Group& group : warp.groups) {
    if (group.state != State::at_warp_operation || function_of(group) != function) continue;
    warp.enter(group.frame);
    const u32* masks = warp.row<u32>(group.block->last.slots[2]);
    for (const unsigned lane : each_lane(group.lanes)) lanes |= Lanes{masks[lane] == members} << lane;
  }
  return lanes;
}

/// Some lanes that have all their live members with them; 0 if there are none.
Lanes complete_party(Warp& warp) {
  for (const Group& group : warp.groups) {
    for (Lanes rest = group.state == State::at_warp_operation ? group.lanes : 0; rest != 0;) {
      const Lanes members = uniform_operand(warp, {rest, group.state, group.frame, group.block}, 2);
      const Lanes party = waiting_with(warp, function_of(group), members);
      if ((members & warp.live & ~party) == 0) return party;
      rest &= ~party;
    }
  }
  return 0;
}

void hold_complete_meetings(Warp& warp) {
  while (const Lanes party = complete_party(warp)) {
    std::vector<Group> parts;
    for (Group& group : warp.groups) {
      if ((group.lanes & party) != 0)
        parts.push_back({group.lanes & party, group.state, group.frame, group.block});
      group.lanes &= ~party;
    }
    std::erase_if(warp.groups, [](const Group& group) { return group.lanes == 0; });
    Meeting meeting;
    for (const Group& part : parts) meeting.contribute(warp, part);
    for (const Group& part : parts) meeting.take(warp, part);
    meeting.report(warp, parts.front());
    for (const Group& part : parts) place(warp, moved_on(part, part.lanes));
  }
}

}  // namespace

void place(Warp& warp, const Group& group) {
  if (group.lanes == 0) return;
  for (Group& other : warp.groups) {
    if (other.block == group.block && other.frame == group.frame && other.state <= State::resting) {
      other.lanes |= group.lanes;
      other.state = group.state;
      return;
    }
  }
  warp.groups.push_back(group);
}

void reach_barrier(Warp& warp, Group group) {
  const Instruction& last = group.block->last;
  for (Observer* observer : warp.run->observers) observer->barrier_reached(warp.actor(last, group.lanes));
  group.state = State::at_barrier;
  warp.groups.push_back(group);
  arrive_if_whole(warp);
}

void reach_warp_operation(Warp& warp, Group group) {
  const u32* masks = warp.row<u32>(group.block->last.slots[2]);
  Lanes wanted = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    wanted |= masks[lane] & -u32{has_lane<u32>(group.lanes, lane)};
  if ((wanted & warp.live & ~group.lanes) == 0) {
    Meeting meeting;
    meeting.contribute(warp, group);
    meeting.take(warp, group);
    meeting.report(warp, group);
    place(warp, moved_on(group, group.lanes));
    return;
  }
  group.state = State::at_warp_operation;
  warp.groups.push_back(group);
  hold_complete_meetings(warp);
}

void release_after_exit(Warp& warp) {
  if (warp.live != 0) {
    hold_complete_meetings(warp);
    arrive_if_whole(warp);
    return;
  }
  ThreadBlock& block = *warp.block;
  block.live_warps &= ~(1U << warp.index);
  for (const unsigned number : each_lane(block.barriers_in_use))
    complete_barrier_if_full(*warp.run, block, number);
}

}  // namespace cugrade::emulator
