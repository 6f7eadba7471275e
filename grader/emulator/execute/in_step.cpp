#include "emulator/execute/in_step.hpp"

#include "emulator/execute/scheduler.hpp"
#include "emulator/execute/synchronise.hpp"

namespace cugrade::emulator {
namespace {

Group at_its_call(const Group& group) { return {.frame = group.frame->caller, .block = group.frame->call}; }

/// Below 0 if the first is earlier in the code, and 0 at the same place. They can be of different warps.
int order_in_code(const Group& one, const Group& other) {
  if (one.frame->depth < other.frame->depth) return -order_in_code(other, one);
  if (one.frame->depth > other.frame->depth) return order_in_code(at_its_call(one), other) < 0 ? -1 : 1;
  const int of_calls =
      one.frame->chain == other.frame->chain ? 0 : order_in_code(at_its_call(one), at_its_call(other));
  if (of_calls != 0 || one.block == other.block) return of_calls;
  return one.block < other.block ? -1 : 1;
}

}  // namespace

void Lockstep::take_earliest(std::span<Warp* const> warps) {
  earliest_.clear();
  for (Warp* warp : warps) {
    const Group group = take_earliest_group(*warp);
    if (group.lanes == 0) continue;
    const int order = earliest_.empty() ? 0 : order_in_code(group, earliest_.front().group);
    if (order > 0) {
      place(*warp, group);
      continue;
    }
    if (order < 0) {
      for (const Runner& later : earliest_) place(*later.warp, later.group);
      earliest_.clear();
    }
    earliest_.push_back({warp, group});
  }
}

bool Lockstep::take_a_step(std::span<Warp* const> warps) {
  take_earliest(warps);
  if (earliest_.empty()) {
    bool can_run = false;
    for (Warp* warp : warps) can_run |= wake_groups(*warp);
    return can_run;
  }
  for (const auto& [warp, group] : earliest_) start_basic_block(*warp, group);
  for (const Instruction& instruction : earliest_.front().group.block->body) {
    for (const auto& [warp, group] : earliest_) {
      if (const Lanes enabled = warp->enabled(instruction, group.lanes))
        instruction.run(*warp, instruction, enabled);
    }
  }
  for (const auto& [warp, group] : earliest_) end_basic_block(*warp, group);
  return true;
}

}  // namespace cugrade::emulator
