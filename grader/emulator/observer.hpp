#pragma once

// What a checker can see of a device. An event covers a group of one warp's lanes, and events come in the
// order of execution. Blocks normally run one after another, and a block's warps in turn from barrier to
// barrier; but a block that waits on global memory lets later blocks start, so several can be open at once. A
// launch that ends early sends no more exits or block ends, only `launch_ended`. What an event points to
// lasts only for the call, except kernels and source lines, which last as long as the device.
//
// An observer hears all of a launch on the calling thread, unless it can delegate.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "emulator/device.hpp"

namespace cugrade::emulator {

// For an observer that looks deeper: see execute/program.hpp and execute/warp.hpp.
struct Frame;
struct Instruction;
struct Warp;

constexpr unsigned warp_size = 32;

/// One bit for each lane of a warp.
using Lanes = std::uint32_t;
constexpr Lanes all_lanes = ~Lanes{0};

/// Who does something, and where in the code.
struct Actor {
  /// Linear indices: lane `n` is thread `warp * 32 + n` of the block.
  std::uint64_t block = 0;
  std::uint32_t warp = 0;
  Lanes lanes = 0;
  /// The warp's lanes that exist and have not exited.
  Lanes live = 0;
  /// Below Kernel::instruction_count.
  std::uint32_t instruction = 0;
  /// The student's line, through inlining and calls. Never null; one line of a module has one address.
  const SourceLine* line = nullptr;
  /// The instruction itself comes from a system or toolkit header, as atomicAdd's does.
  bool in_library = false;
  const Instruction* code = nullptr;
  /// Its registers, frame and groups. An observer may set `is_traced`, and nothing else.
  Warp* state = nullptr;
};

/// `weak` is a plain access. An atomic with no qualifier is `relaxed` with scope `device`.
enum class Ordering : std::uint8_t { weak, is_volatile, relaxed, acquire, release, acquire_release };
enum class Scope : std::uint8_t { block, device, system };
enum class AccessKind : std::uint8_t { load, store, atomic };
enum class AtomicOperation : std::uint8_t {
  add,
  minimum,
  maximum,
  increment,
  decrement,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare_and_swap,
};

/// What an access is a part of.
enum class Purpose : std::uint8_t {
  ordinary,
  /// A piece of an asynchronous copy's source that goes to no register. The usual source is an ordinary load.
  copy_source,
  /// A store that will not be seen until it is reported again as landed.
  copy_started,
  /// The actor is the one that started it, but its `state` is that of the warp which waited.
  copy_landed,
  /// An mbarrier's own bytes. The order that it gives comes as phase events.
  memory_barrier,
};

/// What becomes of a memory barrier's phase. `waited` says that the actor has seen it completed.
enum class PhaseEvent : std::uint8_t { arrived, completed, waited };

/// Loads and stores are reported before they happen, atomics just after; all before any fault that they
/// cause. A generic access is reported once for each space that its lanes reach. Parameters are not reported.
/// One is made for each access, and stores that straddle cache lines would hold up the loads from it.
struct alignas(64) MemoryAccess {
  Actor actor;
  AccessKind kind = AccessKind::load;
  /// Global, shared, local or constant. A __constant__ variable read through a generic pointer counts as
  /// global.
  Space space = Space::global;
  Ordering ordering = Ordering::weak;
  Scope scope = Scope::device;
  Purpose purpose = Purpose::ordinary;
  /// Only a deputy is told this of global memory: the launch only reads it, or only updates it atomically.
  bool cannot_race = false;
  /// Of an atomic, whose lanes act in ascending order.
  AtomicOperation operation = AtomicOperation::add;
  /// Of an atomic. False for `red`, and where the code never reads the old value.
  bool result_is_used = false;
  /// Bytes per lane, 1 to 16, made of `elements` equal parts.
  std::uint32_t size = 0;
  std::uint32_t elements = 1;
  /// By lane, within `space`. Each thread has its own local space.
  const Address* addresses = nullptr;

  /// Two accesses with one number here, other than 0, have the same lanes at the same distances.
  std::uint64_t shape = 0;

  /// For a store, 32 values per element; use `stored`.
  std::array<const void*, 4> rows{};
  /// A bulk copy starts as one lane's stores of 16 bytes, each with the global address that it came from.
  Address bulk_source = 0;

  /// The bits that a store writes.
  std::uint64_t stored(unsigned lane, unsigned element = 0) const;
  /// Whether a local range lies within the variables of a function on the call stack.
  bool is_on_stack(Address address) const;
};

enum class WarpOperation : std::uint8_t { sync, shuffle, vote, match, reduction };

/// Lanes have met at a warp-wide instruction. Only `sync` orders memory. If they met from different
/// instructions, the actor names one of these.
struct WarpMeeting {
  Actor actor;
  WarpOperation operation = WarpOperation::sync;
  /// By lane, the mask that it gave. Disjoint masks can meet in one event, as the tiles of a warp do.
  const Lanes* members = nullptr;
  /// The lanes whose shuffle read a lane that took no part.
  Lanes read_absent_lane = 0;
  /// By lane, the lane that its shuffle read.
  const std::uint8_t* sources = nullptr;
};

/// So many instructions of a straight run of code belong to one line.
struct LineCount {
  /// Null in library code that was not inlined: count these for the actor's line.
  const SourceLine* line = nullptr;
  std::uint32_t instructions = 0;
};

/// Thrown while blocks run out of order, by whatever cannot be sure that this makes no difference.
struct NeedsOrder {};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void allocated(const Allocation&) {}
  virtual void freed(const Allocation&) {}
  /// Also a module variable's initial value.
  virtual void host_wrote(const Allocation&, Address, std::size_t /*size*/) {}
  virtual void copied(Address /*to*/, Address /*from*/, std::size_t /*size*/) {}

  virtual void launch_started(const Kernel&, const Launch&) {}
  virtual void launch_ended(const Outcome&) {}
  virtual void block_started(std::uint64_t /*block*/) {}
  virtual void block_ended(std::uint64_t /*block*/) {}

  /// The actor's lanes start the kernel, or a function that they have called. Its `state` is in the new
  /// frame, and its line is that of the call.
  virtual void function_entered(const Actor&) {}
  /// The actor's lanes start a straight run of code. A lane that a predicate switches off still counts.
  virtual void executing(const Actor&, std::span<const LineCount>) {}
  /// Before each Instruction, a block's `last` too, of a warp that `is_traced`. The lanes include those that
  /// its guard switches off.
  virtual void stepping(const Actor&) {}
  virtual void accessed(const MemoryAccess&) {}
  virtual void fenced(const Actor&, Scope) {}
  /// Also for bar.arrive, and for a named barrier of some warps.
  virtual void barrier_reached(const Actor&) {}
  virtual void barrier_completed(std::uint64_t /*block*/) {}
  virtual void phase_event(const Actor&, Address /*memory_barrier*/, PhaseEvent) {}
  virtual void warp_met(const WarpMeeting&) {}
  virtual void exited(const Actor&) {}

  // If every observer can delegate the launch that has just started, its blocks may be tried on several
  // threads. Each thread has a deputy, which hears of some whole blocks in ascending order, and may read its
  // observer. An atomic whose result is unused happens later than a deputy hears of it. If any block writes a
  // byte of global memory that another reaches, other than by such atomics alone, or if a deputy throws
  // NeedsOrder, the deputies are dropped and the observer hears the whole launch.
  virtual bool can_delegate() const { return false; }
  /// Whether a block must go to the first deputy, alone and after all earlier blocks. That deputy is asked
  /// once it exists. The answer can be true only for some of the first blocks, and for the last.
  virtual bool needs_first_deputy(std::uint64_t /*block*/) const { return false; }
  /// Several threads call it at once.
  virtual std::unique_ptr<Observer> make_deputy() const { return nullptr; }
  /// Together they have heard every block. `launch_ended` follows.
  virtual void take_over_from(std::span<Observer* const> /*deputies*/) {}
  /// Those blocks wrote to this range of one allocation.
  virtual void stored_before_deputies(Address, std::size_t /*size*/) {}
};

}  // namespace cugrade::emulator
