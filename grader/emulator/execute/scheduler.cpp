// Who runs next.
//
// Lanes: of a warp's groups, the one earliest in the code runs, and groups that reach the same block merge.
// Blocks are ordered so that this reconverges lanes as early as can be. Warps: each runs until it ends or
// must wait, then the next of its block does. Blocks: each runs to its end before the next starts.
//
// That alone would starve whoever a spinning thread waits for. So loops pay for polling (atomics whose result
// is used, volatile loads, fences, clocks), and a group that has used up its patience rests until all others
// have had a turn. Likewise a block that keeps polling global memory steps aside, and more blocks start.

#include "emulator/execute/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "emulator/execute/calls.hpp"
#include "emulator/execute/endless_loop.hpp"
#include "emulator/execute/meeting.hpp"
#include "emulator/execute/synchronise.hpp"

namespace cugrade::emulator {
namespace {

[[gnu::noinline]] bool runs_before_in_other_frame(Group a, Group b) {
  const bool is_shallower = a.frame->depth < b.frame->depth;
  while (a.frame != b.frame) {
    Group& deeper = a.frame->depth >= b.frame->depth ? a : b;
    deeper.block = deeper.frame->call;
    deeper.frame = deeper.frame->caller;
  }
  return a.block == b.block ? is_shallower : a.block < b.block;
}

bool runs_before(const Group& a, const Group& b) {
  return a.frame == b.frame ? a.block < b.block : runs_before_in_other_frame(a, b);
}

/// Null if none is ready.
Group* earliest_group(Warp& warp) {
  Group* best = nullptr;
  for (Group& group : warp.groups) {
    if (group.state == Group::State::ready && (best == nullptr || runs_before(group, *best))) best = &group;
  }
  return best;
}

/// Charges an iteration of a loop that polls, and says whether the group must now rest.
bool is_out_of_patience(Warp& warp) {
  if (std::exchange(warp.has_deferred_an_atomic, false) && !warp.made_progress) throw NeedsOrder{};
  // A loop whose atomics change memory is probably at work, so it pays little.
  warp.spent_polling += warp.made_progress ? 1 : std::min(warp.polling, polling_patience / 4);
  const bool made_progress = std::exchange(warp.made_progress, false);
  const bool polled_beyond_block = std::exchange(warp.polled_beyond_block, false);
  warp.polling = 0;
  if (warp.spent_polling < polling_patience) return false;
  warp.spent_polling = 0;
  if (polled_beyond_block) warp.block->polling += made_progress ? 1 : polling_patience / 16;
  return true;
}

Group jumped(Warp& warp, const Group& from, Lanes lanes, std::uint32_t target) {
  const BasicBlock* block = &from.frame->function->blocks[target];
  const bool rests = block <= from.block && warp.polling != 0 && is_out_of_patience(warp);
  return {lanes, rests ? Group::State::resting : Group::State::ready, from.frame, block};
}

void jump_by_table(Warp& warp, const Group& group) {
  const BasicBlock& block = *group.block;
  for (const unsigned lane : each_lane(group.lanes)) {
    const std::uint32_t index = warp.row<std::uint32_t>(block.last.slots[0])[lane];
    if (index >= block.table.size())
      end_launch(warp, block.last, lane, Ending::illegal_instruction, "jump out of a table");
    place(warp, jumped(warp, group, lane_bit(lane), block.table[index]));
  }
}

void leave_kernel(Warp& warp, const Group& group) {
  warp.live &= ~group.lanes;
  if (warp.is_observed) {
    for (Observer* observer : warp.run->observers)
      observer->exited(warp.actor(group.block->last, group.lanes));
  }
  abandon_frames(warp, group);
  release_after_exit(warp);
}

/// Places a group's lanes wherever the end of their block sends them.
[[gnu::noinline]] void leave_block(Warp& warp, Lanes lanes, const BasicBlock& block, Lanes enabled) {
  Group group{lanes, Group::State::ready, warp.frame, &block};
  if (enabled != group.lanes) place(warp, jumped(warp, group, group.lanes & ~enabled, block.next));
  if (enabled == 0) return;
  group.lanes = enabled;
  switch (block.exit) {
    case Exit::jump:
      return place(warp, jumped(warp, group, enabled, block.target));
    case Exit::jump_table:
      return jump_by_table(warp, group);
    case Exit::call:
      return call_function(warp, group);
    case Exit::leave_function:
      return leave_function(warp, group);
    case Exit::leave_kernel:
      return leave_kernel(warp, group);
    case Exit::barrier:
      return reach_barrier(warp, enabled, block);
    case Exit::warp_operation:
      return reach_warp_operation(warp, group);
  }
}

[[gnu::noinline]] void execute_observed(Warp& warp, const BasicBlock& block, const Instruction& first,
                                        Lanes lanes) {
  const auto& observers = warp.run->observers;
  const auto step = [&](const Instruction& instruction) {
    for (Observer* observer : observers) observer->stepping(warp.actor(instruction, lanes));
  };
  if (block.length != 0) {
    for (Observer* observer : observers) observer->executing(warp.actor(first, lanes), block.lines);
  }
  for (const Instruction& instruction : block.body) {
    if (warp.is_traced) step(instruction);
    if (const Lanes enabled = warp.enabled(instruction, lanes)) instruction.run(warp, instruction, enabled);
  }
  if (warp.is_traced) step(block.last);
}

const Instruction& first_of(const BasicBlock& block) {
  return block.body.empty() ? block.last : block.body.front();
}

[[gnu::noinline]] void pause_before(Warp& warp, const BasicBlock& block, Lanes lanes) {
  Run& run = *warp.run;
  if (run.trial != nullptr) return run.trial->pause();
  // A block's own budget only cuts an estimate short, which needs no proof.
  const std::optional<unsigned> endless =
      run.cost() >= run.launch.budget ? lane_that_never_ends(warp, block, lanes) : std::nullopt;
  run.outcome.is_endless = endless.has_value();
  if (run.cost_at_its_start > run.cost() / 2) run.outcome.blocks_afforded = run.started_block + 1;
  end_launch(warp, first_of(block), endless.value_or(first_lane(lanes)), Ending::budget_spent,
             "the instruction budget is spent");
}

[[gnu::always_inline]] inline void charge_for(Warp& warp, const BasicBlock& block, Lanes lanes) {
  Run& run = *warp.run;
  if (run.cost() >= run.next_pause && block.length != 0) [[unlikely]]
    pause_before(warp, block, lanes);
  run.outcome.warp_instructions += block.length;
  warp.polling += block.polling_cost;
  warp.polled_beyond_block |= block.polls_beyond_block;
}

inline void execute_body(Warp& warp, const BasicBlock& block, Lanes lanes) {
  charge_for(warp, block, lanes);
  if (warp.is_observed) return execute_observed(warp, block, first_of(block), lanes);
  for (const Instruction& instruction : block.body) {
    if (const Lanes enabled = warp.enabled(instruction, lanes)) instruction.run(warp, instruction, enabled);
  }
}

/// Takes in the lanes that wait at the same place. False if others may have to run first.
bool can_go_on(Warp& warp, Lanes& lanes, const BasicBlock* block) {
  Group* same = nullptr;
  for (Group& other : warp.groups) {
    if (other.state == Group::State::ready && (other.frame != warp.frame || other.block < block))
      return false;
    if (other.state <= Group::State::resting && other.frame == warp.frame && other.block == block)
      same = &other;
  }
  if (same == nullptr) return true;
  lanes |= same->lanes;
  warp.remove_group(*same);
  return true;
}

/// Runs lanes of the present frame for as long as they are sure to be the warp's earliest.
void run_group(Warp& warp, Lanes lanes, const BasicBlock* block) {
  const BasicBlock* const blocks = warp.frame->function->blocks.data();
  do {
    execute_body(warp, *block, lanes);
    const Lanes enabled = warp.enabled(block->last, lanes);
    const BasicBlock* const next = blocks + block->next;
    if (warp.polling != 0) [[unlikely]]
      return leave_block(warp, lanes, *block, enabled);
    if (enabled == 0) {
      block = next;
    } else if (block->exit == Exit::jump) {
      block = blocks + block->target;
      if (enabled == lanes || block == next) continue;
      const bool goes_first = block < next;
      place(warp,
            {goes_first ? lanes ^ enabled : enabled, Group::State::ready, warp.frame, std::max(block, next)});
      lanes = goes_first ? enabled : lanes ^ enabled;
      block = std::min(block, next);
    } else if (enabled == lanes && block->exit == Exit::barrier) {
      return reach_barrier(warp, lanes, *block);
    } else if (enabled == warp.live && block->exit == Exit::warp_operation) {
      meet_alone(warp, block->last, lanes);
      block = next;
    } else {
      return leave_block(warp, lanes, *block, enabled);
    }
  } while (can_go_on(warp, lanes, block));
  place(warp, {lanes, Group::State::ready, warp.frame, block});
}

/// False if all its lanes are waiting.
[[gnu::always_inline]] inline bool wake(Warp& warp) {
  bool can_run = false;
  for (std::size_t i = warp.groups.size(); i-- > 0;) {
    if (warp.groups[i].state > Group::State::resting) continue;
    can_run = true;
    warp.groups[i].state = Group::State::ready;
    if (warp.groups.size() == 1) break;
    const Group group = std::exchange(warp.groups[i], warp.groups.back());
    warp.groups.pop_back();
    place(warp, group);
  }
  return can_run;
}

}  // namespace

void end_launch(Warp& warp, const Instruction& instruction, unsigned lane, Ending ending,
                std::string detail) {
  Run& run = *warp.run;
  run.outcome.ending = ending;
  run.outcome.block = run.launch.grid.coordinates_of(warp.block->index);
  run.outcome.thread = run.launch.block.coordinates_of(warp.index * warp_size + lane);
  run.outcome.where = *warp.line_of(instruction);
  run.outcome.detail = std::move(detail);
  throw LaunchEnded{};
}

[[gnu::flatten]] bool take_turn(Warp& warp) {
  const bool can_run = wake(warp);
  while (Group* group = earliest_group(warp)) {
    const Lanes lanes = group->lanes;
    const BasicBlock* block = group->block;
    warp.enter(group->frame);
    warp.remove_group(*group);
    run_group(warp, lanes, block);
  }
  return can_run;
}

bool wake_groups(Warp& warp) { return wake(warp); }

Group take_earliest_group(Warp& warp) {
  Group* group = earliest_group(warp);
  if (group == nullptr) return {};
  const Group taken = *group;
  warp.remove_group(*group);
  return taken;
}

void start_basic_block(Warp& warp, const Group& group) {
  const BasicBlock& block = *group.block;
  warp.enter(group.frame);
  charge_for(warp, block, group.lanes);
  if (block.length == 0) return;
  for (Observer* observer : warp.run->observers)
    observer->executing(warp.actor(first_of(block), group.lanes), block.lines);
}

void end_basic_block(Warp& warp, const Group& group) {
  warp.enter(group.frame);
  leave_block(warp, group.lanes, *group.block, warp.enabled(group.block->last, group.lanes));
}

}  // namespace cugrade::emulator
