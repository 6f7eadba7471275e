#include "emulator/execute/meeting.hpp"

#include <algorithm>

#include "emulator/execute/lanewise.hpp"

namespace cugrade::emulator {
namespace {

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
  Meeting(Warp& warp, const Instruction& any)
      : warp_(warp), function_(static_cast<WarpFunction>(any.variant)), operation_(operation_of(function_)) {
    if (operation_ == WarpOperation::match) keys_ = {};
  }

  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    Meeting meeting(warp, instruction);
    meeting.contribute(instruction, lanes);
    meeting.take(instruction, lanes);
    meeting.report(instruction);
  }

  void contribute(const Instruction& instruction, Lanes lanes) {
    const auto read = [&]<class Value>(std::array<Value, warp_size>& values, unsigned slot) {
      write_row(values.data(), lanes,
                [row = warp_.row<Value>(instruction.slots[slot])](std::size_t lane) { return row[lane]; });
    };
    lanes_ |= lanes;
    read(members_, 2);
    if (operation_ == WarpOperation::vote) votes_ |= warp_.predicate(instruction.slots[3]) & lanes;
    if (operation_ == WarpOperation::shuffle || operation_ == WarpOperation::reduction) read(values_, 3);
    if (operation_ == WarpOperation::match) read(keys_, 3);
  }

  void take(const Instruction& instruction, Lanes lanes) {
    if (operation_ == WarpOperation::sync) return;
    const auto& slots = instruction.slots;
    u32* results = warp_.row<u32>(slots[0]);
    Lanes truths = 0;
    if (operation_ == WarpOperation::shuffle) {
      truths = shuffle(lanes, warp_.row<u32>(slots[4]), warp_.row<u32>(slots[5]), results);
    } else if (operation_ == WarpOperation::reduction) {
      reduce(lanes, results);
    } else if (function_ == WarpFunction::elect) {
      for (const unsigned lane : each_lane(lanes))
        truths |= Lanes{(results[lane] = first_lane(members_of(lane))) == lane} << lane;
    } else {
      truths = operation_ == WarpOperation::vote ? vote(lanes, results) : match(lanes, results);
    }
    write_predicate(warp_.predicate(slots[1]), truths, lanes);
  }

  void report(const Instruction& instruction) const {
    if (!warp_.is_observed) return;
    const WarpMeeting meeting{warp_.actor(instruction, lanes_), operation_, members_.data(),
                              read_absent_lane_, sources_.data()};
    for (Observer* observer : warp_.run->observers) observer->warp_met(meeting);
  }

 private:
  Lanes members_of(std::size_t lane) const { return members_[lane] & lanes_; }

  template <WarpFunction function>
  static Lanes find_sources(const u32* distances, const u32* clamps, Row& sources) {
    Lanes in_range = 0;
#pragma GCC ivdep
    for (int self = 0; self < static_cast<int>(warp_size); ++self) {
      const int distance = distances[self] % warp_size, segment = clamps[self] >> 8 & 31;
      const int bound = (self & segment) | (clamps[self] & 31 & ~segment);
      const int wanted = function == WarpFunction::shuffle_up     ? self - distance
                         : function == WarpFunction::shuffle_down ? self + distance
                         : function == WarpFunction::shuffle_butterfly
                             ? self ^ distance
                             : (self & segment) | (distance & ~segment);
      const bool is_valid = function == WarpFunction::shuffle_up ? wanted >= bound : wanted <= bound;
      sources.lanes[self] = is_valid ? wanted : self;
      in_range |= lane_bits<u32>[self] & -Lanes{is_valid};
    }
    return in_range;
  }

  Lanes shuffle(Lanes lanes, const u32* distances, const u32* clamps, u32* results) {
    using enum WarpFunction;
    Row sources;
    const Lanes in_range =
        function_ == shuffle_up      ? find_sources<shuffle_up>(distances, clamps, sources)
        : function_ == shuffle_down  ? find_sources<shuffle_down>(distances, clamps, sources)
        : function_ == shuffle_index ? find_sources<shuffle_index>(distances, clamps, sources)
                                     : find_sources<shuffle_butterfly>(distances, clamps, sources);
    write_row(results, lanes, [&](std::size_t lane) { return values_[sources.lanes[lane]]; });
    if (!warp_.is_observed) return in_range;
    read_absent_lane_ |=
        lanes & lanes_where([&](std::size_t lane) { return (lanes_ >> sources.lanes[lane] & 1) == 0; });
    for (const unsigned lane : each_lane(lanes)) sources_[lane] = sources.lanes[lane];
    return in_range;
  }

  void reduce(Lanes lanes, u32* results) const {
    while (lanes != 0) {
      const unsigned first = first_lane(lanes);
      const Lanes others = members_of(first) & ~lane_bit(first);
      u32 total = values_[first];
      for (const unsigned lane : each_lane(others)) total = combined(function_, total, values_[lane]);
      write_row(results, (others | lane_bit(first)) & lanes, [=](unsigned) { return total; });
      lanes &= ~(others | lane_bit(first));
    }
  }

  Lanes vote(Lanes lanes, u32* results) const {
    write_row(results, lanes, [this](std::size_t lane) { return votes_ & members_[lane]; });
    const auto lanes_that_see = [this](Lanes voters) {
      return lanes_where([&](std::size_t lane) { return (members_[lane] & voters) != 0; });
    };
    if (function_ == WarpFunction::vote_any) return lanes_that_see(votes_);
    const Lanes unanimous = ~lanes_that_see(lanes_ & ~votes_);
    return function_ == WarpFunction::vote_uniform ? unanimous | ~lanes_that_see(votes_) : unanimous;
  }

  Lanes match(Lanes lanes, u32* results) const {
    Lanes unanimous = 0;
    while (lanes != 0) {
      const u64 key = keys_[first_lane(lanes)];
      const Lanes same = lanes_where([&](std::size_t lane) { return keys_[lane] == key; });
      for (const unsigned lane : each_lane(same & lanes)) {
        const bool has_all = (members_of(lane) & ~same) == 0;
        results[lane] = function_ == WarpFunction::match_all && !has_all ? 0 : members_of(lane) & same;
        unanimous |= Lanes{has_all} << lane;
      }
      lanes &= ~same;
    }
    return unanimous;
  }

  Warp& warp_;
  const WarpFunction function_;
  const WarpOperation operation_;
  Lanes lanes_ = 0;
  Lanes votes_ = 0;
  Lanes read_absent_lane_ = 0;
  alignas(64) std::array<Lanes, warp_size> members_{};
  /// A lane that takes no part reads as 0.
  std::array<u32, warp_size> values_{};
  std::array<u64, warp_size> keys_;
  std::array<u8, warp_size> sources_{};
};

}  // namespace

const Handlers meeting_handlers = ForEachLevel<Meeting>::handlers;

void meet(Warp& warp, std::span<const Group> parts) {
  Meeting meeting(warp, parts.front().block->last);
  for (const auto step : {&Meeting::contribute, &Meeting::take}) {
    for (const Group& part : parts) {
      warp.enter(part.frame);
      (meeting.*step)(part.block->last, part.lanes);
    }
  }
  warp.enter(parts.front().frame);
  meeting.report(parts.front().block->last);
}

}  // namespace cugrade::emulator
