#pragma once

// A fact is typed data about something that went wrong on the emulated device. It crosses the record, and
// feedback/ makes a finding of it in the grader. An enum's `last` lets the reader refuse a value beyond it.

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "protocol/call_reasons.hpp"
#include "protocol/declared.hpp"
#include "protocol/host_facts.hpp"
#include "protocol/library_reasons.hpp"
#include "score/finding.hpp"

namespace cugrade::fact {

enum class Access : std::uint8_t { read, write, atomic, last = atomic };
enum class Region : std::uint8_t { global, shared, local, constant, none, last = none };

/// As many as the block or the grid has dimensions.
using Coordinates = std::vector<std::uint32_t>;

struct Thread {
  Coordinates in_block;
  /// May be empty if the grid has one block.
  Coordinates block;

  static auto members(auto& self) { return std::tie(self.in_block, self.block); }
};

struct Buffer {
  enum class Kind : std::uint8_t {
    unknown,
    local,
    allocated,
    kernel_heap,
    shared,
    extern_shared,
    device,
    constant,
    last = constant
  };

  Kind kind = Kind::unknown;
  std::uint64_t size = 0;
  /// Of a variable.
  std::string name;
  /// The kernel's argument that points into it, counted from 1; or 0.
  std::uint32_t argument = 0;
  /// The offset that this argument points to.
  std::uint64_t start = 0;
  /// The mangled name of the variable, or of the argument's kernel.
  std::string symbol;
  Declared declared;

  static auto members(auto& self) {
    return std::tie(self.kind, self.size, self.name, self.argument, self.start, self.symbol, self.declared);
  }
};

/// A place in a buffer, or beside it.
struct Element {
  Buffer buffer;
  std::int64_t offset = 0;
  std::uint32_t size = 0;
  /// The access does not tell how wide the buffer's elements are.
  bool is_in_bytes = false;

  static auto members(auto& self) { return std::tie(self.buffer, self.offset, self.size, self.is_in_bytes); }
};

// What the checkers find.

/// The fact's kind says what is wrong with its address.
struct BadAccess {
  /// The likely source of the address.
  enum class Suspect : std::uint8_t {
    index,
    null_pointer,
    failed_malloc,
    host_vtable,
    pitch,
    /// The kernel was given a length that the buffer would have, if its elements were narrower.
    short_allocation,
    /// A load or store of a fragment for tensor cores.
    fragment,
    last = fragment
  };

  Thread thread;
  Access access = Access::read;
  std::uint32_t bytes = 0;
  Element element;
  Suspect suspect = Suspect::index;

  static auto members(auto& self) {
    return std::tie(self.thread, self.access, self.bytes, self.element, self.suspect);
  }
};

struct StackOverflow {
  Thread thread;
  std::string function;
  std::uint32_t depth = 0;
  std::uint64_t stack_bytes = 0;

  static auto members(auto& self) {
    return std::tie(self.thread, self.function, self.depth, self.stack_bytes);
  }
};

/// A store through one `extern __shared__` array destroyed a value of another, which was then read.
struct SharedAlias {
  std::string array;
  std::string other_array;
  SourceLine read_at;

  static auto members(auto& self) { return std::tie(self.array, self.other_array, self.read_at); }
};

struct UnwrittenRead {
  enum class Use : std::uint8_t { branch, index, global_store, print, atomic, shuffle, last = shuffle };

  Thread thread;
  /// With `none`, the value is from a lane that was not in a shuffle. With `local` and no element's size, it
  /// is from a register.
  Region region = Region::none;
  Element element;
  std::uint64_t absent_lane = 0;
  Use use = Use::branch;
  SourceLine used_at;

  static auto members(auto& self) {
    return std::tie(self.thread, self.region, self.element, self.absent_lane, self.use, self.used_at);
  }
};

struct Race {
  enum class Pattern : std::uint8_t {
    copy_in_flight,
    block_atomics,
    unfenced_signal,
    unfenced_lock,
    stale_flag,
    two_writes,
    between_blocks,
    update,
    within_a_warp,
    between_warps,
    last = between_warps
  };

  Pattern pattern = Pattern::between_warps;
  Element element;
  Thread thread;
  Access access = Access::read;
  Thread other_thread;
  Access other_access = Access::read;
  SourceLine other_line;

  static auto members(auto& self) {
    return std::tie(self.pattern, self.element, self.thread, self.access, self.other_thread,
                    self.other_access, self.other_line);
  }
};

struct MissedBarrier {
  /// What the other thread did.
  enum class Instead : std::uint8_t {
    waited_elsewhere,
    wrote_beyond,
    wrote_beyond_or_left,
    left,
    last = left
  };

  Thread waiting;
  Thread other;
  Instead instead = Instead::waited_elsewhere;
  SourceLine other_line;

  static auto members(auto& self) {
    return std::tie(self.waiting, self.other, self.instead, self.other_line);
  }
};

struct MaskOmitsCaller {
  Thread thread;
  std::uint32_t lane = 0;
  std::uint32_t mask = 0;

  static auto members(auto& self) { return std::tie(self.thread, self.lane, self.mask); }
};

/// Only so many lanes made a load or store of a fragment for tensor cores.
struct PartOfAWarp {
  Thread thread;
  std::uint32_t lanes = 0;

  static auto members(auto& self) { return std::tie(self.thread, self.lanes); }
};

/// Something in a stream.
struct Work {
  enum class Kind : std::uint8_t { kernel, copy, memset, library, last = library };

  Kind kind = Kind::kernel;
  std::string kernel;

  static auto members(auto& self) { return std::tie(self.kind, self.kernel); }
};

struct StreamRace {
  Buffer buffer;
  Work work;
  bool writes = false;
  Work earlier_work;
  bool earlier_writes = false;

  static auto members(auto& self) {
    return std::tie(self.buffer, self.work, self.writes, self.earlier_work, self.earlier_writes);
  }
};

// What the device finds.

/// Of one call site.
struct Leak {
  std::uint64_t allocations = 0;
  std::uint64_t bytes = 0;
  bool is_pinned = false;
  /// By static variables, to the end.
  bool is_held = true;
  /// From cudaMallocArray or its kin.
  bool is_array = false;
  bool is_registered = false;

  static auto members(auto& self) {
    return std::tie(self.allocations, self.bytes, self.is_pinned, self.is_held, self.is_array,
                    self.is_registered);
  }
};

/// A copy to the host from an allocation that nothing wrote.
struct UnwrittenCopy {
  static auto members(auto& /*self*/) { return std::tie(); }
};

/// A copy or memset that runs into the guard zone around a test's argument.
struct StrayCopy {
  Operand operand = Operand::destination;
  std::uint64_t bytes = 0;
  Element start;

  static auto members(auto& self) { return std::tie(self.operand, self.bytes, self.start); }
};

struct RefusedCall {
  Reason reason = Reason::null_result;
  Operand operand = Operand::destination;
  /// In the order of the reason's words.
  std::array<std::uint64_t, 3> numbers{};
  /// The function, or the kernel of a launch.
  std::string name;
  bool is_launch = false;
  /// The toolkit's text for the error code.
  std::string error;

  static auto members(auto& self) {
    return std::tie(self.reason, self.operand, self.numbers, self.name, self.is_launch, self.error);
  }
};

/// The fact's `kernel` is the library's function.
struct LibraryAccess {
  LibraryTrouble trouble = LibraryTrouble::outside;
  std::string argument;
  Access access = Access::read;
  Element element;
  /// Of a sparse matrix's index or offset: its value, and the least and most that it may be.
  std::array<std::int64_t, 3> numbers{};

  static auto members(auto& self) {
    return std::tie(self.trouble, self.argument, self.access, self.element, self.numbers);
  }
};

struct UnfinishedKernel {
  enum class Ending : std::uint8_t {
    illegal_address,
    misaligned_address,
    bad_free,
    bad_jump,
    stack_overflow,
    assertion,
    trap,
    unknown_texture,
    outside_surface,
    budget_spent,
    deadlock,
    /// The budget is spent too, but no larger one would help.
    endless_loop,
    last = endless_loop
  };
  enum class Stray : std::uint8_t {
    beside_an_allocation,
    freed,
    null_pointer,
    host_pointer,
    wild,
    last = wild
  };

  Ending ending = Ending::trap;
  Thread thread;
  /// The emulator's own: the access, or the text of the assertion.
  std::string detail;
  /// The rest is of an illegal address.
  Region region = Region::none;
  Stray stray = Stray::wild;
  Element element;

  static auto members(auto& self) {
    return std::tie(self.ending, self.thread, self.detail, self.region, self.stray, self.element);
  }
};

/// Something that the CPU back end lacks.
struct Unsupported {
  enum class Thing : std::uint8_t {
    call,
    instruction,
    ptx,
    cooperative_blocks,
    machine_code,
    code_format,
    last = code_format
  };

  Thing thing = Thing::call;
  /// A name, a parser's error or a limit, if the thing has one.
  std::string detail;

  static auto members(auto& self) { return std::tie(self.thing, self.detail); }
};

struct BrokenLink {
  /// What protocol::Breach said.
  std::string how;

  static auto members(auto& self) { return std::tie(self.how); }
};

/// The grader adds this one, from the address of the host's crash.
struct DevicePointerOnHost {
  static auto members(auto& /*self*/) { return std::tie(); }
};

}  // namespace cugrade::fact

namespace cugrade::protocol {

/// Return addresses inside the submission's shared object, as offsets from its base, innermost first.
using HostStack = std::vector<std::uint64_t>;

struct Fact {
  using What =
      std::variant<fact::BadAccess, fact::StackOverflow, fact::SharedAlias, fact::UnwrittenRead, fact::Race,
                   fact::MissedBarrier, fact::MaskOmitsCaller, fact::StreamRace, fact::Leak,
                   fact::UnwrittenCopy, fact::StrayCopy, fact::RefusedCall, fact::UnfinishedKernel,
                   fact::Unsupported, fact::LibraryAccess, fact::RefusedLibraryCall, fact::BrokenLink,
                   fact::DevicePointerOnHost, fact::MissingWait, fact::LostOutput, fact::LateUpload,
                   fact::HostOverrun, fact::OverlappingCopy, fact::ElementsForBytes, fact::FillValue,
                   fact::FreedByHost, fact::AssignedSymbol, fact::UnwrittenResult, fact::PartOfAWarp>;

  FindingKind kind = FindingKind::crash;
  SourceLine where;
  What what;
  std::string kernel;
  /// A checker doubts that it does harm: `safety` shows it and charges nothing.
  bool is_doubtful = false;
  // The device knows host code only by its stacks. The grader looks up their lines, and `where` if it is
  // unknown.
  HostStack stack;
  /// Where the buffer was allocated.
  HostStack allocation_stack;
  SourceLine allocated_at;
  /// Where the other side of a race between streams was issued.
  HostStack earlier_stack;
  SourceLine earlier_at;
  /// What host code calls the buffer, and the two ends of the copy at `where`. The grader looks them up.
  fact::Declared allocated;
  fact::Declared destination;
  fact::Declared source;

  static auto members(auto& self) {
    return std::tie(self.kind, self.where, self.what, self.kernel, self.is_doubtful, self.stack,
                    self.allocation_stack, self.allocated_at, self.earlier_stack, self.earlier_at,
                    self.allocated, self.destination, self.source);
  }
};

}  // namespace cugrade::protocol
