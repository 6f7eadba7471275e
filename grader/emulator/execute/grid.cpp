#include "emulator/execute/grid.hpp"

#include <algorithm>
#include <cstring>
#include <list>
#include <utility>

#include "emulator/execute/calls.hpp"
#include "emulator/execute/in_step.hpp"
#include "emulator/execute/scheduler.hpp"

namespace cugrade::emulator {
namespace {

const SourceLine unknown_line;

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

/// It gets what `furnish` would put there, but more quickly.
void refresh_local_memory(Warp& warp) {
  const Frame& frame = warp.kernel_frame;
  const std::size_t end = std::size_t{frame.local_base} + frame.function->local_bytes + local_padding;
  warp.has_used_local = false;
  if (end > largest_local_bytes) return warp.local.clear();
  const auto fresh = garbage_for(*warp.run, end * warp_size);
  // It is seldom written, and on some processors this copy is far slower than the comparison.
  if (warp.local.size() != fresh.size() || std::memcmp(warp.local.data(), fresh.data(), fresh.size()) != 0)
    warp.local.assign(fresh.begin(), fresh.end());
}

void advance(Dim3& at, const Dim3& shape) {
  if (++at.x < shape.x) return;
  at.x = 0;
  if (++at.y < shape.y) return;
  at.y = 0;
  ++at.z;
}

/// A stuck warp-wide operation is the likelier cause: it keeps its warp from the barrier.
[[noreturn]] void end_in_deadlock(const ThreadBlock& block) {
  const auto blame = [](Warp& warp, const Group& group, const char* detail) {
    warp.enter(group.frame);
    end_launch(warp, group.block->last, first_lane(group.lanes), Ending::deadlock, detail);
  };
  for (const unsigned index : each_lane(block.live_warps)) {
    for (const Group& group : block.warps[index]->groups) {
      if (group.state != Group::State::at_warp_operation) continue;
      blame(*block.warps[index], group, "a warp-wide operation waits for lanes in its mask that never come");
    }
  }
  Warp& warp = *block.warps[first_lane(block.live_warps)];
  blame(warp, warp.groups.front(), "a barrier waits for threads that never come");
  __builtin_unreachable();
}

void retire(Warp& warp) {
  warp.block->ended_warps.push_back(std::exchange(warp.block->warps[warp.index], nullptr));
}

}  // namespace

Grid::Grid(Run& run)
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

Grid::~Grid() {
  leftovers.thread_indices = std::move(run_.thread_indices);
  if (warps_.empty()) return;
  leftovers.registers = std::move(warps_.front()->kernel_frame.registers);
  leftovers.local = std::move(warps_.front()->local);
}

void Grid::skip_to(std::uint64_t block) {
  next_block_ = block;
  next_coordinates_ = run_.launch.grid.coordinates_of(block);
}

void Grid::run_until(std::uint64_t end, std::uint64_t cost) {
  const std::uint64_t blocks = run_.launch.grid.volume();
  const std::size_t most_resident =
      run_.launch.cooperative ? blocks
                              : Device::multiprocessors * std::min<std::size_t>(32, 64 / warps_per_block_);
  std::list<std::unique_ptr<ThreadBlock>> waiting;
  while ((next_block_ < end && run_.cost() < cost) || !waiting.empty()) {
    if (next_block_ < blocks && waiting.size() < most_resident) {
      if (finishes_next_block()) continue;
    } else {
      block_ = std::move(waiting.front());
      waiting.pop_front();
      if (finishes(*block_)) continue;
    }
    waiting.push_back(std::exchange(block_, nullptr));
  }
}

bool Grid::finishes_next_block() {
  if (!block_) block_ = std::make_unique<ThreadBlock>();
  start_next(*block_);
  return finishes(*block_);
}

void Grid::run_in_step() {
  constexpr std::uint64_t blocks_together = 8;
  for (const std::uint64_t blocks = run_.launch.grid.volume(); next_block_ < blocks;) {
    std::vector<ThreadBlock> together(std::min(blocks_together, blocks - next_block_));
    for (ThreadBlock& block : together) start_next(block);
    finish_in_step(together);
  }
}

void Grid::start_next(ThreadBlock& block) {
  if (const Launch& launch = run_.launch; run_.trial == nullptr && run_.cost() < launch.budget)
    run_.next_pause = run_.cost() + std::min(launch.budget - run_.cost(), launch.budget_per_block);
  if (open_blocks_++ == 0) {
    run_.started_block = next_block_;
    run_.cost_at_its_start = run_.cost();
  }
  block.index = next_block_++;
  block.coordinates = {next_coordinates_.x, next_coordinates_.y, next_coordinates_.z};
  advance(next_coordinates_, run_.launch.grid);
  block.live_warps = all_lanes >> (32 - warps_per_block_);
  for (const unsigned number : each_lane(std::exchange(block.barriers_in_use, 0)))
    block.barriers[number] = {};
  const auto fresh = garbage_for(run_, shared_bytes_);
  block.shared.assign(fresh.begin(), fresh.end());
  if (run_.starts_zeroed) std::ranges::fill(block.shared, std::byte{0});
  block.copy_queues.clear();
  for (Observer* observer : run_.observers) observer->block_started(block.index);
}

Warp& Grid::new_warp() {
  Warp& warp = *warps_.emplace_back(std::make_unique<Warp>());
  const Program& program = *run_.kernel.program;
  warp.bases[1] = reinterpret_cast<std::uintptr_t>(program.constants.data()) - constant_flag;
  warp.run = &run_;
  warp.is_observed = !run_.observers.empty();
  warp.kernel_frame.function = &program.functions.front();
  warp.kernel_frame.local_base = std::max(local_padding, program.functions.front().local_alignment);
  warp.kernel_frame.line = &unknown_line;
  warp.kernel_frame.registers = std::move(leftovers.registers);
  warp.local = std::move(leftovers.local);
  warp.has_used_local = true;
  return warp;
}

/// It is yet to be furnished.
Warp& Grid::fresh_warp() {
  const bool is_new = spare_warps_.empty();
  Warp& warp = is_new ? new_warp() : *spare_warps_.back();
  if (!is_new) spare_warps_.pop_back();
  warp.kernel_frame.registers.clear();
  for (const auto& frame : warp.frames) frame->registers.clear();
  if (warp.has_used_local && !run_.starts_zeroed) refresh_local_memory(warp);
  warp.made_progress = warp.has_deferred_an_atomic = warp.polled_beyond_block = false;
  return warp;
}

// A finished warp's registers go to the next, so a kernel with no barrier keeps one set in the host's cache.
Warp* Grid::start_warp(ThreadBlock& block, std::uint32_t index) {
  const bool is_fresh = block.ended_warps.empty();
  Warp& warp = is_fresh ? fresh_warp() : *block.ended_warps.back();
  if (!is_fresh) block.ended_warps.pop_back();
  warp.block = &block;
  warp.index = index;
  warp.live = all_lanes >> (warp_size - std::min(warp_size, threads_ - index * warp_size));
  warp.polling = warp.spent_polling = 0;
  warp.clock_reads = 0;
  warp.is_traced = false;
  Frame& frame = *(warp.frame = &warp.kernel_frame);
  if (run_.starts_zeroed) warp.local.clear();
  if (is_fresh || run_.starts_zeroed) furnish(warp, frame, frame.function->blocks.front().last);
  if (warp.is_observed) report_entry(warp, frame, warp.live);
  warp.add_group(warp.live, Group::State::ready, &frame, frame.function->blocks.data());
  return &warp;
}

void Grid::end(ThreadBlock& block) {
  for (Warp* warp : block.ended_warps) {
    run_.register_bytes -= std::exchange(warp->register_bytes, 0);
    spare_warps_.push_back(warp);
  }
  block.ended_warps.clear();
  --open_blocks_;
  for (Observer* observer : run_.observers) observer->block_ended(block.index);
}

bool Grid::finishes(ThreadBlock& block) {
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
      if (warp->live == 0) retire(*warp);
    }
    if (!has_run) end_in_deadlock(block);
  }
  end(block);
  return true;
}

[[gnu::noinline]] bool Grid::finish_in_step(std::span<ThreadBlock> blocks) {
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
    std::erase_if(warps, [](Warp* warp) {
      if (warp->live == 0) retire(*warp);
      return warp->live == 0;
    });
  }
  for (ThreadBlock& block : blocks) end(block);
  return true;
}

}  // namespace cugrade::emulator
