#include "model/loop_skipper.hpp"

#include <algorithm>

namespace cugrade::model {
namespace {

using namespace emulator;

constexpr std::uint64_t watched_iterations = 3;
/// These run as they are, in case the last is special.
constexpr std::uint64_t final_iterations = 1;
constexpr std::uint64_t longest_wait = 2;

std::uint64_t value_in(const Warp& warp, Slot slot, bool is_wide, unsigned lane) {
  return is_wide ? warp.row<std::uint64_t>(slot)[lane] : warp.row<std::uint32_t>(slot)[lane];
}

std::int64_t difference(std::uint64_t one, std::uint64_t other, bool is_wide) {
  return is_wide ? static_cast<std::int64_t>(one - other) : static_cast<std::int32_t>(one - other);
}

std::uint64_t size_of(std::int64_t number) {
  return number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
}

}  // namespace

void LoopSkipper::start_warp(bool may_skip) {
  depth_ = 0;
  may_skip_ = may_skip;
}

void LoopSkipper::enter(const Step& step, Warp& warp, Lanes lanes) {
  const std::uint32_t call_depth = warp.frame->depth;
  for (; depth_ > 0; --depth_) {
    Progress& innermost = loops_[depth_ - 1];
    if (innermost.call_depth < call_depth) break;
    if (innermost.call_depth > call_depth || !innermost.loop->holds(step.starts)) continue;
    if (innermost.loop->first != step.starts) break;
    ++innermost.all_iterations;
    ++innermost.iteration;
    return begin_iteration(innermost, warp, lanes);
  }
  if (step.loop == nullptr || step.loop->first != step.starts) return;
  const double outer_weight = weight();
  if (depth_ == loops_.size()) loops_.emplace_back();
  Progress& progress = loops_[depth_++];
  progress.loop = step.loop;
  progress.call_depth = call_depth;
  progress.all_iterations = progress.iteration = progress.to_skip = 0;
  progress.weight = progress.outer_weight = outer_weight;
  progress.gaps.resize(step.loop->comparisons.size());
  begin_iteration(progress, warp, lanes);
}

void LoopSkipper::begin_iteration(Progress& progress, Warp& warp, Lanes lanes) const {
  if (!may_skip_ || progress.gaps.empty()) return;
  const std::uint64_t window = progress.loop->window;
  if (progress.iteration == watched_iterations + window) {
    if (progress.to_skip > 0) skip(progress, warp, lanes);
    progress.iteration = progress.to_skip = 0;
    progress.weight = progress.outer_weight;
  }
  if (progress.iteration > watched_iterations) return;
  if (progress.iteration == 0 || lanes != progress.lanes) {
    progress.iteration = 0;
    progress.lanes = lanes;
    for (Gap& gap : progress.gaps) gap.left = 0, gap.closes_evenly = false;
    return;
  }
  watch_counters(progress, warp);
  if (progress.iteration < watched_iterations) return;
  std::uint64_t left = 0;
  for (const Gap& gap : progress.gaps) {
    if (gap.closes_evenly) left = left == 0 ? gap.left : std::min(left, gap.left);
  }
  if (left <= window + final_iterations) return;
  progress.to_skip = left - window - final_iterations;
  progress.weight *= 1 + static_cast<double>(progress.to_skip) / static_cast<double>(window);
}

// A stride that is not the same twice becomes 0, which leaves its register alone.
void LoopSkipper::watch_counters(Progress& progress, const Warp& warp) {
  const std::vector<Loop::Counter>& counters = progress.loop->counters;
  progress.values.resize(counters.size());
  progress.strides.resize(counters.size());
  for (std::size_t i = 0; i < counters.size(); ++i) {
    for (const unsigned lane : each_lane(progress.lanes)) {
      const std::uint64_t value = value_in(warp, counters[i].slot, counters[i].is_wide, lane);
      const std::uint64_t stride =
          difference(value, std::exchange(progress.values[i][lane], value), counters[i].is_wide);
      std::uint64_t& known = progress.strides[i][lane];
      known = progress.iteration < watched_iterations || stride == known ? stride : 0;
    }
  }
}

void LoopSkipper::skip(const Progress& progress, Warp& warp, Lanes lanes) {
  const std::vector<Loop::Counter>& counters = progress.loop->counters;
  for (std::size_t i = 0; i < counters.size(); ++i) {
    for (const unsigned lane : each_lane(lanes & progress.lanes)) {
      const std::uint64_t distance = progress.strides[i][lane] * progress.to_skip;
      if (counters[i].is_wide) {
        warp.row<std::uint64_t>(counters[i].slot)[lane] += distance;
      } else {
        warp.row<std::uint32_t>(counters[i].slot)[lane] += distance;
      }
    }
  }
}

void LoopSkipper::compare(const Step& step, const Warp& warp, Lanes lanes) {
  if (depth_ == 0) return;
  Progress& progress = loops_[depth_ - 1];
  if (progress.loop != step.ends_loop || progress.iteration >= watched_iterations) return;
  const Instruction& code = *step.code;
  const auto& comparisons = progress.loop->comparisons;
  Gap& gap = progress.gaps[std::ranges::find(comparisons, &code) - comparisons.begin()];
  const bool is_wide = Opcode{code.opcode}.is_wide();
  std::uint64_t left = UINT64_MAX;
  for (const unsigned lane : each_lane(lanes)) {
    const std::int64_t now =
        difference(value_in(warp, code.slots[code.result_count], is_wide, lane),
                   value_in(warp, code.slots[code.result_count + 1], is_wide, lane), is_wide);
    const std::int64_t change = difference(now, std::exchange(gap.last[lane], now), true);
    const bool closes = progress.iteration > 0 && change != 0 && (change < 0) != (now < 0);
    left = std::min(left, closes ? size_of(now) / size_of(change) : 0);
  }
  gap.closes_evenly = left > 0 && left + 1 == gap.left;
  gap.left = left;
}

void LoopSkipper::leave(const BasicBlock& block, Warp& warp) const {
  if (depth_ == 0 || block.exit != Exit::jump || block.last.guard == false_slot) return;
  const Progress& progress = loops_[depth_ - 1];
  const Loop& loop = *progress.loop;
  if (!loop.only_waits || !loop.comparisons.empty() || progress.all_iterations < longest_wait) return;
  const BasicBlock* blocks = warp.frame->function->blocks.data();
  const bool stays_if_taken = loop.holds(blocks + block.target);
  if (stays_if_taken == loop.holds(blocks + block.next)) return;
  warp.predicate(block.last.guard) = stays_if_taken ? block.last.guard_flip : ~block.last.guard_flip;
}

}  // namespace cugrade::model
