#include "checkers/value_flow.hpp"

#include <algorithm>

#include "checkers/code_flow.hpp"

namespace cugrade::emulator {
namespace {

/// Among the slots of a shuffle or a warp's reduction.
constexpr unsigned given_operand = 3;

}  // namespace

void Lineage::add(const Lineage& other) {
  std::array<std::uint32_t, 8> all{};
  const std::size_t total = std::set_union(reads.begin(), reads.begin() + count, other.reads.begin(),
                                           other.reads.begin() + other.count, all.begin()) -
                            all.begin();
  std::copy_n(all.begin(), reads.size(), reads.begin());
  count = std::min(total, reads.size());
  has_more = has_more || other.has_more || total > reads.size();
  is_garbage = is_garbage || other.is_garbage;
  if (!garbage_read) garbage_read = other.garbage_read;
}

const ValueFlow::Row* ValueFlow::find(const Warp& warp, Slot slot) const {
  const auto found = registers_.find(warp.row<const void>(slot));
  return found == registers_.end() ? nullptr : &found->second;
}

Lineage ValueFlow::of(const Warp& warp, Slot slot, unsigned lane) const {
  const Row* row = find(warp, slot);
  return row == nullptr ? Lineage() : (*row)[lane];
}

void ValueFlow::assign(const Warp& warp, Slot slot, unsigned lane, const Lineage& lineage) {
  if (slot != false_slot) registers_[warp.row<const void>(slot)][lane] = lineage;
}

void ValueFlow::assign(const Warp& warp, Slot slot, Lanes lanes, const Row& values) {
  if (slot == false_slot) return;
  Row& row = registers_[warp.row<const void>(slot)];
  for (const unsigned lane : each_lane(lanes)) row[lane] = values[lane];
}

void ValueFlow::step(const Warp& warp, const Instruction& instruction, Lanes lanes) {
  lanes = warp.enabled(instruction, lanes);
  if (lanes == 0 || instruction.opcode.starts_with("shfl") || instruction.opcode.starts_with("redux")) return;
  const Slot* sources = instruction.slots.data() + instruction.result_count;
  const bool computes = !reaches_memory(instruction) && instruction.run != nullptr;
  const unsigned count = computes ? instruction.slot_count - instruction.result_count : 0;
  const bool selects = count == 3 && dependence_of(instruction) == Dependence::selection;
  Row result{};
  bool is_plain = true;
  for (unsigned i = 0; i < (selects ? 2 : count); ++i) {
    const Row* source = find(warp, sources[i]);
    if (source == nullptr) continue;
    is_plain = false;
    const Lanes chosen = !selects ? all_lanes : warp.predicate(sources[2]) ^ (i == 0 ? 0 : all_lanes);
    // A tile's product draws on whole rows and columns, in other lanes.
    for (const unsigned lane : each_lane(lanes & chosen))
      result[lane].add(instruction.mixing == Mixing::none ? (*source)[lane] : Lineage{.has_more = true});
  }
  for (unsigned i = 0; i < instruction.result_count; ++i) {
    if (!is_plain || find(warp, instruction.slots[i]) != nullptr)
      assign(warp, instruction.slots[i], lanes, result);
  }
}

void ValueFlow::accessed_local_memory(const MemoryAccess& access) {
  const Actor& actor = access.actor;
  for (const unsigned lane : each_lane(access.kind == AccessKind::atomic ? 0 : actor.lanes)) {
    for (unsigned element = 0; element < access.elements; ++element) {
      const std::pair place{lane, access.addresses[lane] + element * (access.size / access.elements)};
      if (access.kind == AccessKind::store) {
        local_[place] = of(*actor.state, actor.code->slots[element + 1], lane);
      } else if (const auto kept = local_.find(place); kept != local_.end()) {
        assign(*actor.state, actor.code->slots[element], lane, kept->second);
      }
    }
  }
}

void ValueFlow::met(const WarpMeeting& meeting) {
  const Actor& actor = meeting.actor;
  const bool shuffles = meeting.operation == WarpOperation::shuffle;
  if (!shuffles && meeting.operation != WarpOperation::reduction) return;
  const Row* given = find(*actor.state, actor.code->slots[given_operand]);
  Row taken{};
  for (const unsigned lane : each_lane(actor.lanes)) {
    const Lanes givers = shuffles ? lane_bit(meeting.sources[lane]) : meeting.members[lane];
    if ((meeting.read_absent_lane & lane_bit(lane)) != 0) {
      taken[lane].is_garbage = true;
    } else if (given != nullptr) {
      for (const unsigned giver : each_lane(givers)) taken[lane].add((*given)[giver]);
    }
  }
  assign(*actor.state, actor.code->slots[0], actor.lanes, taken);
}

}  // namespace cugrade::emulator
