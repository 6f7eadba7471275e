#include "emulator/execute/calls.hpp"

#include <algorithm>
#include <bit>

#include "emulator/execute/synchronise.hpp"
#include "emulator/ptx/outline.hpp"

namespace cugrade::emulator {
namespace {

constexpr std::uint32_t deepest_call = 8192;
constexpr std::size_t most_register_bytes = std::size_t{1} << 30;
/// For a block's registers, and for its local memory. An endless recursion should not run on every core.
constexpr std::size_t most_bytes_on_trial = 16 << 20;
/// An unrolled kernel for tensor cores has megabytes of registers in each warp before it calls anything.
constexpr std::size_t most_kernel_bytes_on_trial = 96 << 20;

void copy_parameters(Warp& warp, Lanes lanes, const Frame& to, const std::vector<LocalRange>& to_ranges,
                     const Frame& from, const std::vector<LocalRange>& from_ranges) {
  for (std::size_t i = 0; i < std::min(to_ranges.size(), from_ranges.size()); ++i) {
    const std::uint32_t size = std::min(to_ranges[i].size, from_ranges[i].size);
    // Every parameter starts a piece, so whole pieces can be moved.
    for (std::uint32_t done = 0; done < size; done += local_piece) {
      std::byte* target = &warp.local[local_offset(to.local_base + to_ranges[i].offset + done, 0)];
      const std::byte* source = &warp.local[local_offset(from.local_base + from_ranges[i].offset + done, 0)];
      for (const unsigned lane : each_lane(lanes)) {
        std::memcpy(target + lane * local_piece, source + lane * local_piece, local_piece);
      }
    }
  }
}

Frame& callee_frame(Warp& warp, const Group& group, const Function& function) {
  Frame& caller = *group.frame;
  for (Frame* frame : caller.callees) {
    if (frame->call == group.block && frame->function == &function) return *frame;
  }
  if (warp.spare_frames.empty())
    warp.spare_frames.push_back(warp.frames.emplace_back(std::make_unique<Frame>()).get());
  Frame& frame = *warp.spare_frames.back();
  warp.spare_frames.pop_back();
  caller.callees.push_back(&frame);
  frame.function = &function;
  frame.caller = &caller;
  frame.call = group.block;
  frame.depth = caller.depth + 1;
  frame.chain =
      (std::rotl(caller.chain, 29) + reinterpret_cast<std::uintptr_t>(group.block)) * 0x9e37'79b9'7f4a'7c15;
  frame.local_base = aligned_up(caller.local_base + caller.function->local_bytes, function.local_alignment);
  frame.line = warp.line_of(group.block->last);
  furnish(warp, frame, group.block->last);
  return frame;
}

void call_builtin(Warp& warp, const Group& group, const Function& function) {
  const Call& call = group.block->call;
  for (const unsigned lane : each_lane(group.lanes)) {
    const std::uint64_t result = function.builtin(warp, *group.block, lane);
    if (call.results.empty()) continue;
    std::memcpy(&warp.local[local_offset(group.frame->local_base + call.results[0].offset, lane)], &result,
                std::min<std::size_t>(call.results[0].size, sizeof result));
  }
  // Every lane has had its say in a failed assertion.
  if (Outcome& outcome = warp.run->outcome; outcome.ending == Ending::assertion_failed) {
    end_launch(warp, group.block->last, first_lane(group.lanes), outcome.ending, outcome.detail);
  }
  place(warp, moved_on(group, group.lanes));
}

void call_known_function(Warp& warp, const Group& group, const Function& function) {
  if (function.builtin != nullptr) return call_builtin(warp, group, function);
  Frame& frame = callee_frame(warp, group, function);
  frame.lanes |= group.lanes;
  copy_parameters(warp, group.lanes, frame, function.parameters, *group.frame, group.block->call.arguments);
  if (warp.is_observed) report_entry(warp, frame, group.lanes);
  place(warp, {group.lanes, Group::State::ready, &frame, function.blocks.data()});
}

void leave_frame(Warp& warp, Frame& frame, Lanes lanes) {
  frame.lanes &= ~lanes;
  if (frame.lanes != 0) return;
  std::erase(frame.caller->callees, &frame);
  warp.spare_frames.push_back(&frame);
}

}  // namespace

void furnish(Warp& warp, Frame& frame, const Instruction& site) {
  const Function& function = *frame.function;
  const std::size_t local_end = std::size_t{frame.local_base} + function.local_bytes + local_padding;
  const std::size_t rows = std::max<std::size_t>(frame.registers.size(), function.register_rows);
  const std::size_t more_bytes = (rows - frame.registers.size()) * sizeof(Row);
  warp.register_bytes += more_bytes;
  warp.run->register_bytes += more_bytes;
  const std::size_t allowed = frame.depth == 0 ? most_kernel_bytes_on_trial : most_bytes_on_trial;
  if (warp.run->register_bytes > allowed || local_end * 1024 > most_bytes_on_trial) warp.run->require_order();
  if (frame.depth > deepest_call || local_end > largest_local_bytes + 2 * local_padding ||
      warp.run->register_bytes > most_register_bytes) {
    end_launch(warp, site, first_lane(warp.live), Ending::stack_overflow, "call of " + function.name);
  }
  if (warp.run->starts_zeroed) frame.registers.clear();
  frame.registers.resize(rows);
  if (const std::size_t old_size = warp.local.size(); old_size < local_end * warp_size) {
    warp.local.resize(local_end * warp_size);
    if (warp.run->starts_zeroed) return;
    fill_with_garbage(warp.local.data() + old_size, warp.local.size() - old_size, warp.run->seed + old_size);
  }
}

void report_entry(Warp& warp, Frame& frame, Lanes lanes) {
  Frame* const current = warp.frame;
  warp.enter(&frame);
  Actor actor = warp.actor(frame.function->blocks.front().last, lanes);
  actor.line = frame.line;
  for (Observer* observer : warp.run->observers) observer->function_entered(actor);
  warp.enter(current);
}

void call_function(Warp& warp, const Group& group) {
  warp.has_used_local = true;
  if (const Function* callee = group.block->call.callee) return call_known_function(warp, group, *callee);
  const Instruction& last = group.block->last;
  const Address* pointers = warp.row<Address>(last.slots[0]);
  const auto& functions = warp.run->kernel.program->by_address;
  for (Lanes rest = group.lanes; rest != 0;) {
    const Address pointer = pointers[first_lane(rest)];
    const auto found = functions.find(pointer);
    if (found == functions.end()) {
      warp.run->outcome.address = pointer;
      end_launch(warp, last, first_lane(rest), Ending::illegal_instruction,
                 "call through a bad function pointer");
    }
    Lanes same = 0;
    for (const unsigned lane : each_lane(rest)) same |= Lanes{pointers[lane] == pointer} << lane;
    call_known_function(warp, {same, group.state, group.frame, group.block}, *found->second);
    rest &= ~same;
  }
}

void leave_function(Warp& warp, const Group& group) {
  Frame& frame = *group.frame;
  copy_parameters(warp, group.lanes, *frame.caller, frame.call->call.results, frame, frame.function->results);
  place(warp, moved_on({group.lanes, group.state, frame.caller, frame.call}, group.lanes));
  leave_frame(warp, frame, group.lanes);
}

void abandon_frames(Warp& warp, const Group& group) {
  for (Frame* frame = group.frame; frame->caller != nullptr; frame = frame->caller)
    leave_frame(warp, *frame, group.lanes);
}

std::uint64_t argument(const Warp& warp, const BasicBlock& call, unsigned index, unsigned lane) {
  std::uint64_t value = 0;
  if (index >= call.call.arguments.size()) return value;
  const LocalRange range = call.call.arguments[index];
  std::memcpy(&value, &warp.local[local_offset(warp.frame->local_base + range.offset, lane)],
              std::min<std::size_t>(range.size, sizeof value));
  return value;
}

}  // namespace cugrade::emulator
