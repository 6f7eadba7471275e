#pragma once

// The state of a running launch, as handlers see it.

#include <bit>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "emulator/execute/access_shapes.hpp"
#include "emulator/execute/pending_copy.hpp"
#include "emulator/execute/program.hpp"
#include "emulator/texture.hpp"

namespace cugrade::emulator {

// See parallel/journal.hpp.
class Journal;
struct BufferView;

/// What outlasts a launch.
struct DeviceState {
  explicit DeviceState(VectorLevel level) : shapes(level) {}

  AccessShapes shapes;
  std::uint64_t cycles = 0;
  std::uint64_t cycles_per_clock_read = 0;
  std::size_t heap_bytes = 0;
  Textures textures;
};

/// One activation of a function. Lanes that make the same call from the same frame share it, and so can
/// reconverge.
struct Frame {
  const Function* function = nullptr;
  Frame* caller = nullptr;
  const BasicBlock* call = nullptr;
  std::vector<Frame*> callees;
  Lanes lanes = 0;
  std::uint32_t depth = 0;
  /// A hash of the calls that led here, which is the same in every warp.
  std::uint64_t chain = 0;
  std::uint32_t local_base = 0;
  /// The student's line that led here.
  const SourceLine* line = nullptr;
  std::vector<Row> registers;
};

/// Lanes of a warp that are at the same place.
struct Group {
  enum class State : std::uint8_t {
    ready,
    /// Ready from the warp's next turn.
    resting,
    // These wait at the end of their block.
    at_barrier,
    at_warp_operation,
  };

  Lanes lanes = 0;
  State state = State::ready;
  Frame* frame = nullptr;
  const BasicBlock* block = nullptr;
};

constexpr unsigned barrier_count = 16;

struct Barrier {
  std::uint32_t arrived_warps = 0;
  /// The arrived warps that wait for the rest.
  std::uint32_t waiting_warps = 0;
  /// 0 for all that are live.
  std::uint32_t expected_warps = 0;
  std::uint32_t threads = 0;
  std::uint32_t true_predicates = 0;
};

struct ThreadBlock {
  std::uint64_t index = 0;
  std::array<std::uint32_t, 3> coordinates{};
  std::uint32_t live_warps = 0;
  /// Null before a warp starts and after it ends.
  std::array<Warp*, 32> warps{};
  /// Those that have ended. The block's later warps take their storage as it is.
  std::vector<Warp*> ended_warps;
  std::uint32_t barriers_in_use = 0;
  std::array<Barrier, barrier_count> barriers;
  std::vector<std::byte> shared;
  /// By warp, up to the last that has used one.
  std::vector<CopyQueue> copy_queues;
  /// Spent in this turn, waiting for other blocks.
  std::uint32_t polling = 0;
};

/// Watches over blocks that run out of order.
class Trial {
 public:
  virtual ~Trial() = default;

  /// It throws, or moves the run's `next_pause` on.
  virtual void pause() = 0;
};

struct RecentWindow {
  Memory::Window window;
  /// Null unless there is a journal.
  BufferView* view = nullptr;
  const std::byte* last_place = nullptr;

  /// A warp in a grid-stride loop jumps too far for the host to see a pattern.
  void prefetch_beyond(const std::byte* place) {
    constexpr std::uintptr_t strides_ahead = 4;
    const auto now = reinterpret_cast<std::uintptr_t>(place);
    const std::uintptr_t ahead = now + strides_ahead * (now - reinterpret_cast<std::uintptr_t>(last_place));
    last_place = place;
    __builtin_prefetch(reinterpret_cast<const void*>(ahead));
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + 64));
  }
};

/// One launch, or one thread's part in it.
struct Run {
  const Kernel& kernel;
  const Launch& launch;
  Memory& memory;
  const std::vector<Observer*>& observers;
  const DeviceLimits& limits;
  DeviceState& device;
  AccessShapes& shapes;
  std::uint64_t seed = 0;
  Outcome outcome;
  std::vector<std::byte> parameters;
  /// %tid.x, y and z for each warp of a block.
  std::vector<std::array<Row, 3>> thread_indices;
  /// By instruction: the memory that it reached last.
  std::array<RecentWindow, 64> recent_windows{};
  Address grid_workspace = 0;
  std::size_t register_bytes = 0;
  /// What slow builtins cost against the budget, beyond their instructions.
  std::uint64_t extra_cost = 0;
  Schedule schedule = Schedule::in_turn;
  bool starts_zeroed = false;
  /// The cost at which the budget is spent, or the trial wants a word.
  std::uint64_t next_pause = launch.budget;
  /// Of the last block to start after all before it had ended.
  std::uint64_t started_block = 0;
  std::uint64_t cost_at_its_start = 0;
  // These are null while blocks run in order.
  Trial* trial = nullptr;
  Journal* journal = nullptr;

  RecentWindow& recent_window(std::uint32_t instruction) {
    return recent_windows[instruction % recent_windows.size()];
  }
  /// A write there must then go by `require_legal`, which notes it.
  bool would_stray_first(const Memory::Window& window) const {
    return window.is_padding && !outcome.first_stray_write;
  }
  std::uint64_t cost() const { return outcome.warp_instructions + extra_cost; }
  /// Call it before anything that only blocks in order may do.
  void require_order() const {
    if (trial != nullptr) throw NeedsOrder{};
  }
  void drop_old_prints() {
    std::string& printed = outcome.printed;
    if (printed.size() / 2 > limits.printf_bytes) printed.erase(0, printed.size() - limits.printf_bytes);
  }
  /// The same launch, for another thread.
  Run beside(const std::vector<Observer*>& its_observers, AccessShapes& its_shapes) const {
    Run other{kernel, launch, memory, its_observers, limits, device, its_shapes, seed};
    other.parameters = parameters;
    other.schedule = schedule;
    other.starts_zeroed = starts_zeroed;
    return other;
  }
};

/// Thrown once the run's outcome says why.
struct LaunchEnded {};

/// Local memory interleaves the lanes in pieces of this size, so that it can grow at its end.
constexpr std::uint32_t local_piece = 16;

template <class Offset>
constexpr Offset local_offset(Offset address, unsigned lane) {
  return address / local_piece * (local_piece * warp_size) + lane * local_piece + address % local_piece;
}

struct Warp {
  /// What a slot's offset is added to, by its `constant_flag`.
  std::array<std::uintptr_t, 2> bases{};
  Run* run = nullptr;
  ThreadBlock* block = nullptr;
  /// Of the group that is executing.
  Frame* frame = nullptr;
  bool is_observed = false;
  /// Observers want to hear of every instruction. Cleared when a warp starts.
  bool is_traced = false;
  std::uint32_t index = 0;
  Lanes live = 0;
  /// All but the group that is executing.
  std::vector<Group> groups;
  /// The polling cost of this iteration of a loop, and of the iterations since the warp last rested.
  std::uint32_t polling = 0;
  std::uint32_t spent_polling = 0;
  bool polled_beyond_block = false;
  /// An atomic has changed memory since the last loop iteration, so the loop is not merely waiting.
  bool made_progress = false;
  /// One that may yet do so.
  bool has_deferred_an_atomic = false;
  /// `local` may no longer be as a fresh warp's.
  bool has_used_local = false;
  std::size_t register_bytes = 0;
  std::uint64_t clock_reads = 0;
  std::vector<std::byte> local;
  Frame kernel_frame;
  std::vector<std::unique_ptr<Frame>> frames;
  std::vector<Frame*> spare_frames;
  /// See execute/textures.hpp.
  std::vector<Row> fetch_operands;

  template <class Value>
  Value* row(Slot slot) const {
    return reinterpret_cast<Value*>(bases[slot >> 31] + slot);
  }
  Lanes& predicate(Slot slot) const { return *row<Lanes>(slot); }
  Lanes enabled(const Instruction& instruction, Lanes lanes) const {
    return lanes & (*reinterpret_cast<const Lanes*>(bases[0] + instruction.guard) ^ instruction.guard_flip);
  }
  void enter(Frame* entered) {
    frame = entered;
    bases[0] = reinterpret_cast<std::uintptr_t>(entered->registers.data());
  }
  /// The end of the local addresses that the current frame may reach.
  std::uint32_t local_limit() const {
    return frame->local_base + frame->function->local_bytes + local_padding;
  }
  const SourceLine* line_of(const Instruction& instruction) const {
    return instruction.line != nullptr ? instruction.line : frame->line;
  }
  /// For a handler that passes its instruction on.
  void run_at_its_level(const Handlers& handlers, const Instruction& instruction, Lanes lanes) {
    handlers[static_cast<std::size_t>(run->shapes.level())](*this, instruction, lanes);
  }
  /// Member by member: to copy a whole group just after writing its parts stalls the host.
  void add_group(Lanes lanes, Group::State state, Frame* its_frame, const BasicBlock* its_block) {
    Group& group = groups.emplace_back();
    group.lanes = lanes;
    group.state = state;
    group.frame = its_frame;
    group.block = its_block;
  }
  /// The last takes its place.
  void remove_group(Group& group) {
    if (&group != &groups.back()) group = groups.back();
    groups.pop_back();
  }
  Actor actor(const Instruction& instruction, Lanes lanes) {
    return {block->index,           index,        lanes, live, instruction.id, line_of(instruction),
            instruction.in_library, &instruction, this};
  }
};

inline void write_predicate(Lanes& predicate, Lanes value, Lanes lanes) {
  predicate = (predicate & ~lanes) | (value & lanes);
}

[[noreturn]] void end_launch(Warp& warp, const Instruction& instruction, unsigned lane, Ending ending,
                             std::string detail);

}  // namespace cugrade::emulator
