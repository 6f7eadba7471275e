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
#include <cstring>
#include <list>
#include <span>

#include "emulator/execute/calls.hpp"
#include "emulator/execute/in_step.hpp"
#include "emulator/execute/synchronise.hpp"

namespace cugrade::emulator {
namespace {

const SourceLine unknown_line;

bool runs_before(Group a, Group b) {
  const bool is_shallower = a.frame->depth < b.frame->depth;
  while (a.frame != b.frame) {
    Group& deeper = a.frame->depth >= b.frame->depth ? a : b;
    deeper.block = deeper.frame->call;
    deeper.frame = deeper.frame->caller;
  }
  return a.block == b.block ? is_shallower : a.block < b.block;
}

/// Removes the earliest ready group from the warp. It has no lanes if there is none.
Group take_next_group(Warp& warp) {
  Group* best = nullptr;
  for (Group& group : warp.groups) {
    if (group.state == Group::State::ready && (best == nullptr || runs_before(group, *best))) best = &group;
  }
  if (best == nullptr) return {};
  const Group taken = *best;
  *best = warp.groups.back();
  warp.groups.pop_back();
  return taken;
}

/// Charges an iteration of a loop that polls, and says whether the group must now rest.
bool is_out_of_patience(Warp& warp) {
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
void leave_block(Warp& warp, Group group, Lanes enabled) {
  const BasicBlock& block = *group.block;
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
      return reach_barrier(warp, group);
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

[[gnu::always_inline]] inline void charge_for(Warp& warp, const BasicBlock& block, Lanes lanes) {
  Run& run = *warp.run;
  if (run.outcome.warp_instructions + run.extra_cost >= run.launch.budget && block.length != 0) {
    end_launch(warp, first_of(block), first_lane(lanes), Ending::budget_spent,
               "the instruction budget is spent");
  }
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

void run_group(Warp& warp, Group group) {
  warp.enter(group.frame);
  const BasicBlock* blocks = group.frame->function->blocks.data();
  for (;;) {
    const BasicBlock& block = *group.block;
    execute_body(warp, block, group.lanes);
    const Lanes enabled = warp.enabled(block.last, group.lanes);
    const bool stays_whole = enabled == 0 || (enabled == group.lanes && block.exit == Exit::jump);
    if (!stays_whole || !warp.groups.empty() || warp.polling != 0) return leave_block(warp, group, enabled);
    group.block = blocks + (enabled == 0 ? block.next : block.target);
  }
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

bool take_turn(Warp& warp) {
  const bool can_run = wake(warp);
  for (Group group; (group = take_next_group(warp)).lanes != 0;) run_group(warp, group);
  return can_run;
}

/// Storage that one launch leaves for the next: making it anew costs more than a small kernel does.
struct Leftovers {
  std::vector<std::array<Row, 3>> thread_indices;
  std::vector<Row> registers;
  std::vector<std::byte> local;
  /// How shared and local memory start, for `seed`.
  std::vector<std::byte> garbage;
  std::uint64_t seed = 0;
};

thread_local Leftovers leftovers;

/// Valid until the next call.
std::span<const std::byte> garbage_for(const Run& run, std::size_t size) {
  std::vector<std::byte>& garbage = leftovers.garbage;
  if (garbage.size() < size || leftovers.seed != run.seed) {
    garbage.resize(size);
    leftovers.seed = run.seed;
    fill_with_garbage(garbage.data(), size, run.seed);
  }
  return {garbage.data(), size};
}

/// Most kernels have only the padding. It holds what `furnish` would put there.
void give_least_local_memory(Warp& warp) {
  const auto fresh = garbage_for(*warp.run, std::size_t{2} * local_padding * warp_size);
  warp.local = std::move(leftovers.local);
  // It is seldom written, and on some processors this copy is far slower than the comparison.
  if (warp.local.size() != fresh.size() || std::memcmp(warp.local.data(), fresh.data(), fresh.size()) != 0)
    warp.local.assign(fresh.begin(), fresh.end());
}

class Grid {
 public:
  explicit Grid(Run& run)
      : run_(run),
        threads_(run.launch.block.volume()),
        warps_per_block_((threads_ + warp_size - 1) / warp_size) {
    run.thread_indices = std::move(leftovers.thread_indices);
    run.thread_indices.assign(warps_per_block_, {});
    const Dim3& shape = run.launch.block;
    Dim3 at{0, 0, 0};
    for (std::uint32_t thread = 0; thread < threads_; ++thread, advance(at, shape)) {
      std::array<Row, 3>& rows = run.thread_indices[thread / warp_size];
      rows[0].lanes[thread % warp_size] = at.x;
      rows[1].lanes[thread % warp_size] = at.y;
      rows[2].lanes[thread % warp_size] = at.z;
    }
    const std::size_t dynamic = run.launch.dynamic_shared_bytes;
    shared_bytes_ = run.kernel.dynamic_shared_address + (dynamic == 0 ? 0 : dynamic + shared_padding);
  }

  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  ~Grid() {
    leftovers.thread_indices = std::move(run_.thread_indices);
    if (warps_.empty()) return;
    leftovers.registers = std::move(warps_.front()->kernel_frame.registers);
    leftovers.local = std::move(warps_.front()->local);
  }

  void run() {
    if (run_.schedule == Schedule::blocks_in_step && !run_.launch.cooperative) return run_in_waves();
    const std::uint64_t blocks = run_.launch.grid.volume();
    const std::size_t most_resident =
        run_.launch.cooperative ? blocks
                                : Device::multiprocessors * std::min<std::size_t>(32, 64 / warps_per_block_);
    std::list<std::unique_ptr<ThreadBlock>> waiting;
    std::unique_ptr<ThreadBlock> block;
    Dim3 at{0, 0, 0};
    for (std::uint64_t started = 0; started < blocks || !waiting.empty();) {
      if (started < blocks && waiting.size() < most_resident) {
        if (!block) block = std::make_unique<ThreadBlock>();
        start(*block, started++, at);
        advance(at, run_.launch.grid);
      } else {
        block = std::move(waiting.front());
        waiting.pop_front();
      }
      if (!finishes(*block)) waiting.push_back(std::exchange(block, nullptr));
    }
  }

 private:
  static void advance(Dim3& at, const Dim3& shape) {
    if (++at.x < shape.x) return;
    at.x = 0;
    if (++at.y < shape.y) return;
    at.y = 0;
    ++at.z;
  }

  void run_in_waves() {
    constexpr std::uint64_t blocks_in_a_wave = 8;
    const Dim3& grid = run_.launch.grid;
    for (std::uint64_t first = 0; first < grid.volume(); first += blocks_in_a_wave) {
      std::vector<ThreadBlock> wave(std::min(blocks_in_a_wave, grid.volume() - first));
      for (std::size_t i = 0; i < wave.size(); ++i) start(wave[i], first + i, grid.coordinates_of(first + i));
      finish_in_step(wave);
    }
  }

  void start(ThreadBlock& block, std::uint64_t index, Dim3 at) {
    block.index = index;
    block.coordinates = {at.x, at.y, at.z};
    block.live_warps = all_lanes >> (32 - warps_per_block_);
    for (const unsigned number : each_lane(std::exchange(block.barriers_in_use, 0)))
      block.barriers[number] = {};
    const auto fresh = garbage_for(run_, shared_bytes_);
    block.shared.assign(fresh.begin(), fresh.end());
    if (run_.starts_zeroed) std::ranges::fill(block.shared, std::byte{0});
    block.copy_queues.clear();
    for (Observer* observer : run_.observers) observer->block_started(index);
  }

  Warp& new_warp() {
    Warp& warp = *warps_.emplace_back(std::make_unique<Warp>());
    const Program& program = *run_.kernel.program;
    warp.bases[1] = reinterpret_cast<std::uintptr_t>(program.constants.data()) - constant_flag;
    warp.run = &run_;
    warp.is_observed = !run_.observers.empty();
    warp.kernel_frame.function = &program.functions.front();
    warp.kernel_frame.local_base = std::max(local_padding, program.functions.front().local_alignment);
    warp.kernel_frame.line = &unknown_line;
    warp.kernel_frame.registers = std::move(leftovers.registers);
    warp.kernel_frame.registers.clear();
    if (warp.kernel_frame.function->local_bytes == 0 && warp.kernel_frame.local_base == local_padding)
      give_least_local_memory(warp);
    return warp;
  }

  /// A finished warp's registers go to the next, so a kernel with no barrier keeps one set in the host's
  /// cache.
  Warp* start_warp(ThreadBlock& block, std::uint32_t index) {
    const bool is_new = spare_warps_.empty();
    Warp& warp = is_new ? new_warp() : *spare_warps_.back();
    if (!is_new) spare_warps_.pop_back();
    warp.block = &block;
    warp.index = index;
    warp.live = all_lanes >> (warp_size - std::min(warp_size, threads_ - index * warp_size));
    warp.polling = warp.spent_polling = 0;
    warp.clock_reads = 0;
    warp.is_traced = false;
    Frame& frame = *(warp.frame = &warp.kernel_frame);
    if (run_.starts_zeroed) warp.local.clear();
    if (is_new || run_.starts_zeroed) furnish(warp, frame, frame.function->blocks.front().last);
    if (warp.is_observed) report_entry(warp, frame, warp.live);
    warp.groups.push_back({warp.live, Group::State::ready, &frame, frame.function->blocks.data()});
    return &warp;
  }

  /// False if the block steps aside for others.
  bool finishes(ThreadBlock& block) {
    if (run_.schedule != Schedule::in_turn) return finish_in_step({&block, 1});
    for (block.polling = 0; block.live_warps != 0;) {
      if (block.polling >= polling_patience) return false;
      bool has_run = false;
      for (const unsigned index : each_lane(block.live_warps)) {
        Warp*& warp = block.warps[index];
        if (warp == nullptr) warp = start_warp(block, index);
        const Lanes live_before = warp->live;
        has_run |= take_turn(*warp);
        if (warp->live != live_before) block.polling = 0;
        if (warp->live == 0) spare_warps_.push_back(std::exchange(warp, nullptr));
      }
      if (!has_run) end_in_deadlock(block);
    }
    for (Observer* observer : run_.observers) observer->block_ended(block.index);
    return true;
  }

  /// Likewise. Several blocks never step aside.
  [[gnu::noinline]] bool finish_in_step(std::span<ThreadBlock> blocks) {
    std::vector<Warp*> warps;
    for (ThreadBlock& block : blocks) {
      block.polling = 0;
      for (const unsigned index : each_lane(block.live_warps)) {
        if (block.warps[index] == nullptr) block.warps[index] = start_warp(block, index);
        warps.push_back(block.warps[index]);
      }
    }
    for (Lockstep lockstep; !warps.empty();) {
      if (blocks.size() == 1 && blocks.front().polling >= polling_patience) return false;
      if (!lockstep.take_a_step(warps)) end_in_deadlock(*warps.front()->block);
      std::erase_if(warps, [&](Warp* warp) {
        if (warp->live == 0) spare_warps_.push_back(std::exchange(warp->block->warps[warp->index], nullptr));
        return warp->live == 0;
      });
    }
    for (const ThreadBlock& block : blocks) {
      for (Observer* observer : run_.observers) observer->block_ended(block.index);
    }
    return true;
  }

  /// A stuck warp-wide operation is the likelier cause: it keeps its warp from the barrier.
  [[noreturn]] static void end_in_deadlock(const ThreadBlock& block) {
    const auto blame = [](Warp& warp, const Group& group, const char* detail) {
      warp.enter(group.frame);
      end_launch(warp, group.block->last, first_lane(group.lanes), Ending::deadlock, detail);
    };
    for (const unsigned index : each_lane(block.live_warps)) {
      for (const Group& group : block.warps[index]->groups) {
        if (group.state != Group::State::at_warp_operation) continue;
        blame(*block.warps[index], group,
              "a warp-wide operation waits for lanes in its mask that never come");
      }
    }
    Warp& warp = *block.warps[first_lane(block.live_warps)];
    blame(warp, warp.groups.front(), "a barrier waits for threads that never come");
    __builtin_unreachable();
  }

  Run& run_;
  std::uint32_t threads_;
  std::uint32_t warps_per_block_;
  std::size_t shared_bytes_ = 0;
  std::vector<std::unique_ptr<Warp>> warps_;
  std::vector<Warp*> spare_warps_;
};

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

bool wake_groups(Warp& warp) { return wake(warp); }

Group take_earliest_group(Warp& warp) { return take_next_group(warp); }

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
  leave_block(warp, group, warp.enabled(group.block->last, group.lanes));
}

void run_grid(Run& run) {
  try {
    Grid(run).run();
  } catch (const LaunchEnded&) {
    // The outcome says why.
  }
}

}  // namespace cugrade::emulator
