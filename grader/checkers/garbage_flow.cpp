#include "checkers/garbage_flow.hpp"

#include <algorithm>

#include "emulator/execute/tiles.hpp"

namespace cugrade::emulator {
namespace {

/// The marks on one instruction's sources.
class MarkedSources {
 public:
  MarkedSources(const GarbageFlow& flow, const Warp& warp, const Instruction& instruction)
      : warp_(warp),
        slots_(instruction.slots.data() + instruction.result_count),
        count_(instruction.slot_count - instruction.result_count) {
    for (unsigned i = 0; i < count_; ++i) rows_[i] = flow.find(warp, slots_[i]);
    if (is_sound()) return;
    dependence_ = dependence_of(instruction);
    opcode_ = instruction.opcode;
  }

  bool is_sound() const { return std::count(rows_.begin(), rows_.end(), nullptr) == std::ssize(rows_); }

  /// One of the two elements that a lane gets from a tile's transposition or product.
  Garbage tile_element(Mixing mixing, unsigned lane, unsigned half) const {
    if (mixing == Mixing::transposition) return mark(0, transposed_lane(lane, half));
    if (const Garbage addend = mark(count_ == 4 ? 2 + half : 2, lane)) return computed(addend);
    // Zeros in one factor make garbage in the other harmless, but only among integers.
    if (mixing == Mixing::integer_product) return {};
    const unsigned row = lane / lanes_per_line, column = lane % lanes_per_line * 2 + half;
    for (unsigned part = 0; part < lanes_per_line; ++part) {
      if (const Garbage left = mark(0, row * lanes_per_line + part)) return computed(left);
      if (const Garbage right = mark(1, column * lanes_per_line + part)) return computed(right);
    }
    return {};
  }

  Garbage result(unsigned lane) const {
    const Garbage first = first_mark(lane);
    if (!first) return {};
    switch (dependence_) {
      case Dependence::move:
        // Packing a sound half with an unsound one gives it the benefit of the doubt. Unpacking has two
        // sources as well, but its second is a constant.
        return count_ == 2 && (slots_[1] & constant_flag) == 0 && !(mark(0, lane) && mark(1, lane))
                   ? Garbage{}
                   : first;
      case Dependence::selection:
        if (count_ != 3) break;
        return mark(2, lane) ? computed(mark(2, lane)) : mark(is_true(2, lane) ? 0 : 1, lane);
      case Dependence::integer_product:
        if (has_sound_zero(lane)) return count_ > 2 ? computed(mark(2, lane)) : Garbage{};
        break;
      case Dependence::conjunction:
        return has_sound_zero(lane) || first.is_padding ? Garbage{} : first;
      case Dependence::disjunction:
        return has_sound_truth(lane) || first.is_padding ? Garbage{} : first;
      case Dependence::rearrangement:
        return first.is_padding ? Garbage{} : first;
      case Dependence::arithmetic:
      case Dependence::comparison:
        break;
    }
    return computed(first);
  }

 private:
  static Garbage computed(Garbage source) { return {source.origin, 0}; }

  Garbage mark(unsigned source, unsigned lane) const {
    return rows_[source] == nullptr ? Garbage{} : (*rows_[source])[lane];
  }

  Garbage first_mark(unsigned lane) const {
    for (unsigned i = 0; i < count_; ++i) {
      if (mark(i, lane)) return mark(i, lane);
    }
    return {};
  }

  bool is_true(unsigned source, unsigned lane) const {
    return (warp_.predicate(slots_[source]) >> lane & 1) != 0;
  }

  bool is_zero(unsigned source, unsigned lane) const {
    if (opcode_.ends_with(".pred")) return !is_true(source, lane);
    if (opcode_.ends_with("64")) return warp_.row<std::uint64_t>(slots_[source])[lane] == 0;
    const std::uint32_t value = warp_.row<std::uint32_t>(slots_[source])[lane];
    return (opcode_.ends_with("16") ? value & 0xffff : value) == 0;
  }

  bool has_sound_zero(unsigned lane) const {
    return count_ >= 2 && ((!mark(0, lane) && is_zero(0, lane)) || (!mark(1, lane) && is_zero(1, lane)));
  }

  bool has_sound_truth(unsigned lane) const {
    return count_ == 2 && opcode_.ends_with(".pred") && !mark(mark(0, lane) ? 1 : 0, lane) &&
           is_true(mark(0, lane) ? 1 : 0, lane);
  }

  const Warp& warp_;
  const Slot* slots_;
  unsigned count_;
  std::array<const GarbageRow*, 6> rows_{};
  Dependence dependence_ = Dependence::arithmetic;
  std::string_view opcode_;
};

}  // namespace

const GarbageRow* GarbageFlow::find(const Warp& warp, Slot slot) const {
  const auto found = registers_.find(warp.row<const void>(slot));
  return found == registers_.end() ? nullptr : &found->second.values;
}

void GarbageFlow::assign(Warp& warp, Slot slot, Lanes lanes, const GarbageRow& values) {
  Lanes marked = 0;
  for (const unsigned lane : each_lane(lanes)) marked |= Lanes{static_cast<bool>(values[lane])} << lane;
  const void* key = warp.row<const void>(slot);
  if (slot == false_slot || (marked == 0 && !registers_.contains(key))) return;
  Register& entry = registers_[key];
  for (const unsigned lane : each_lane(lanes)) entry.values[lane] = values[lane];
  entry.lanes = (entry.lanes & ~lanes) | marked;
  if (entry.lanes == 0) registers_.erase(key);
  warp.is_traced = !registers_.empty();
}

void GarbageFlow::require_sound(const Warp& warp, const Instruction& instruction, Slot slot, Lanes lanes,
                                GarbageUse use, const Alarm& alarm) const {
  const GarbageRow* values = find(warp, slot);
  if (values == nullptr) return;
  for (const unsigned lane : each_lane(lanes)) {
    if ((*values)[lane]) return alarm((*values)[lane], use, *warp.line_of(instruction));
  }
}

void GarbageFlow::step(Warp& warp, const Instruction& instruction, Lanes lanes, const Alarm& alarm) {
  require_sound(warp, instruction, instruction.guard, lanes, GarbageUse::branch, alarm);
  lanes = warp.enabled(instruction, lanes);
  if (lanes == 0) return;
  if (reaches_memory(instruction)) {
    require_sound(warp, instruction, instruction.slots[instruction.result_count], lanes, GarbageUse::index,
                  alarm);
  } else if (instruction.run != nullptr) {
    return compute(warp, instruction, lanes);
  } else if (instruction.opcode.starts_with("shfl") || instruction.opcode.starts_with("redux")) {
    return;
  }
  // Arguments of calls, votes and barriers are not followed.
  for (unsigned i = 0; i < instruction.result_count; ++i) assign(warp, instruction.slots[i], lanes, {});
}

void GarbageFlow::compute(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const MarkedSources sources(*this, warp, instruction);
  if (instruction.mixing != Mixing::none && !sources.is_sound()) {
    std::array<GarbageRow, 2> halves{};
    for (const unsigned lane : each_lane(lanes)) {
      for (const unsigned half : {0U, 1U})
        halves[half][lane] = sources.tile_element(instruction.mixing, lane, half);
      // As in any packing, a sound half gives the register the benefit of the doubt.
      if (instruction.result_count == 1 && !halves[1][lane]) halves[0][lane] = {};
    }
    for (unsigned i = 0; i < instruction.result_count; ++i)
      assign(warp, instruction.slots[i], lanes, halves[i]);
    return;
  }
  GarbageRow result{};
  for (const unsigned lane : each_lane(sources.is_sound() ? 0 : lanes)) result[lane] = sources.result(lane);
  for (unsigned i = 0; i < instruction.result_count; ++i) assign(warp, instruction.slots[i], lanes, result);
}

}  // namespace cugrade::emulator
