// The part of UnwrittenChecker that deals with a thread's own variables.
//
// A variable that has no value on some path becomes a register that is read before it is written. Such
// registers are marked as garbage when their function starts. Right code has them too, and stepping is slow,
// so that is done only for a kernel's first blocks and for the last block of a launch, which is the ragged
// one.

#include <algorithm>

#include "checkers/liveness.hpp"
#include "checkers/unwritten.hpp"

namespace cugrade::emulator {
namespace {

// In instructions stepped for one kernel.
constexpr std::uint64_t steps_for_any_block = 30'000;
constexpr std::uint64_t steps_for_last_blocks = 150'000;
constexpr std::uint64_t steps_to_finish_a_block = 2'000'000;

bool only_passes_values_on(const Instruction& instruction) {
  const Dependence dependence = dependence_of(instruction);
  return !reaches_memory(instruction) &&
         (dependence == Dependence::move || dependence == Dependence::selection);
}

}  // namespace

bool UnwrittenChecker::follows_registers_in(bool is_last_block) const {
  return !flow_.study().unset_slots.empty() &&
         *steps_ < (is_last_block ? steps_for_last_blocks : steps_for_any_block);
}

void UnwrittenChecker::skip_first_blocks() { *steps_ = std::max(*steps_, steps_for_any_block); }

void UnwrittenChecker::function_entered(const Actor& actor) {
  const KernelStudy& study = flow_.study();
  const Frame& frame = *actor.state->frame;
  if (study.has_local_variables) blocks_[actor.block].locals[actor.warp].enter(frame, actor.lanes);
  if (study.unset_slots.empty()) return;
  const auto unset = study.unset_slots.find(frame.function);
  if (unset == study.unset_slots.end()) return;
  BlockState& state = blocks_[actor.block];
  const bool is_last = actor.block + 1 == actor.state->run->launch.grid.volume();
  const bool follows =
      state.marks_registers ? *steps_ < steps_to_finish_a_block : follows_registers_in(is_last);
  if (!follows || state.origins.size() >= most_origins) return;
  state.marks_registers = true;
  for (const Slot slot : unset->second) {
    state.origins.push_back({nullptr, thread_of(actor, first_lane(actor.lanes)), Space::local});
    GarbageRow values;
    values.fill({static_cast<std::uint32_t>(state.origins.size()), true});
    state.warps[actor.warp].assign(*actor.state, slot, actor.lanes, values);
  }
}

void UnwrittenChecker::step_unset_registers(BlockState& state, Warp& warp, const Instruction& instruction,
                                            Lanes lanes) {
  GarbageFlow& registers = state.warps[warp.index];
  if (++*steps_ > steps_to_finish_a_block) {
    registers.clear();
    warp.is_traced = state.marks_registers = false;
    return;
  }
  const auto place = [&](Slot slot, Lanes reading) {
    const GarbageRow* values = registers.find(warp, slot);
    for (const unsigned lane : each_lane(values == nullptr ? 0 : reading)) {
      if (!(*values)[lane]) continue;
      Origin& origin = state.origins[(*values)[lane].origin - 1];
      if (origin.line != nullptr || only_passes_values_on(instruction)) continue;
      origin.line = warp.line_of(instruction);
      origin.thread.index = warp.index * warp_size + lane;
    }
  };
  place(instruction.guard, lanes);
  for (const Slot slot : sources_of(instruction)) place(slot, warp.enabled(instruction, lanes));
}

Garbage UnwrittenChecker::garbage_in_local(BlockState& state, const MemoryAccess& access, unsigned lane,
                                           Address address) {
  const Actor& actor = access.actor;
  const Thread thread = thread_of(actor, lane);
  if (const auto stored = state.stored_in_local.find({thread.index, address});
      stored != state.stored_in_local.end()) {
    return stored->second;
  }
  const std::uint8_t size = access.size / access.elements;
  if (!flow_.study().has_local_variables || !state.locals[actor.warp].lacks(lane, address, size)) return {};
  if (actor.line->line == 0 || state.origins.size() >= most_origins) return {};
  state.origins.push_back({actor.line, thread, Space::local, size, address});
  return {static_cast<std::uint32_t>(state.origins.size()), true};
}

// A struct is stored whole, whichever of its fields were set: as a vector, or field by field.
bool UnwrittenChecker::may_store_a_struct(const MemoryAccess& store) {
  const Instruction& code = *store.actor.code;
  const auto [entry, is_new] = copies_a_struct_.try_emplace(&code, store.elements > 1 || code.in_library);
  if (!is_new) return entry->second;
  for (const Instruction& other : flow_.block_of(code).body) {
    entry->second |= &other != &code && reaches_memory(other) && other.result_count == 0 &&
                     other.access.space == code.access.space &&
                     (other.line == code.line || other.slots[0] == code.slots[0]);
  }
  return entry->second;
}

// nvcc drops what is computed from an unset integer, stores included, but it must keep the shuffles.
void UnwrittenChecker::note_shuffle(BlockState& state, const Actor& actor, const GarbageRow& given) {
  const Garbage first = given[first_lane(actor.lanes)];
  if (state.unset_in_shuffle || !first || !state.origins[first.origin - 1].is_register()) return;
  for (const unsigned lane : each_lane(actor.lanes)) {
    if (given[lane].origin != first.origin) return;
  }
  state.unset_in_shuffle = first;
  state.shuffle_line = actor.line;
}

}  // namespace cugrade::emulator
