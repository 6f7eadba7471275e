#pragma once

// A kernel in the form that is executed.
//
// A register is a row with a value for each of a warp's lanes: 32 bits each (narrower types ignore the upper
// bits), or 64, or one bit for a predicate. Constants are rows too, so a handler is a plain loop over rows
// that the host compiler turns into vector code. One PTX instruction becomes one or a few Instructions.

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "emulator/observer.hpp"

namespace cugrade::emulator {

struct Warp;
struct Instruction;
struct Function;

/// Never called with no lanes.
using Handler = void (*)(Warp&, const Instruction&, Lanes);

/// A handler for each VectorLevel.
using Handlers = std::array<Handler, 3>;

enum class Width : std::uint8_t { predicate, narrow, wide };

/// A byte offset among a frame's registers or, with `constant_flag`, among the program's constants.
/// While a function is being decoded, it holds a register's number in place of its offset.
using Slot = std::uint32_t;
constexpr Slot constant_flag = Slot{1} << 31;
/// A predicate that is false in every lane.
constexpr Slot false_slot = 0;

struct alignas(64) Row {
  std::array<std::uint32_t, warp_size> lanes{};
};

// Each of the small spaces appears in the generic space at its own window. Constant addresses are global
// ones.
constexpr Address window_size = Address{1} << 32;
constexpr Address shared_window = 0x5100'0000'0000;
constexpr Address local_window = shared_window + window_size;
constexpr Address parameter_window = local_window + window_size;
constexpr Address first_function_address = 0x5200'0000'0000;

/// A kernel may stray this far to either side of a shared variable, or of its local ones, without a fault.
constexpr std::uint32_t shared_padding = 1024;
constexpr std::uint32_t local_padding = 128;
/// A card's limit for one thread.
constexpr std::uint32_t largest_local_bytes = 512 << 10;

/// How an instruction that reaches memory does so.
struct AccessForm {
  Space space = Space::generic;
  Ordering ordering = Ordering::weak;
  Scope scope = Scope::device;
  std::uint8_t element_size = 0;
  std::uint8_t elements = 1;
  /// Passing arguments is no concern of the observers.
  bool is_parameter = false;
  bool result_is_used = false;
  /// A bit for each element of a vector load that nothing reads.
  std::uint8_t unused_elements = 0;
  /// A weak access that may yet be waiting for another thread; also a fence, a sleep or a look at the clock.
  bool polls = false;

  std::uint32_t size() const { return std::uint32_t{element_size} * elements; }
};

/// How an instruction's results draw on other lanes' sources; see execute/tiles.hpp.
enum class Mixing : std::uint8_t { none, transposition, product, integer_product };

constexpr std::size_t shape_count = 256;

struct Instruction {
  Handler run = nullptr;
  /// The results, then the sources.
  std::array<Slot, 6> slots{};
  /// It runs in the lanes where the guard differs from the flip.
  Slot guard = false_slot;
  Lanes guard_flip = all_lanes;
  /// An address's offset, or whatever else the handler needs.
  std::uint64_t immediate = 0;
  std::uint32_t id = 0;
  /// Chooses among a handler's operations.
  std::uint8_t variant = 0;
  std::uint8_t result_count = 0;
  std::uint8_t slot_count = 0;
  bool in_library = false;
  AccessForm access;
  Mixing mixing = Mixing::none;
  /// Its result is the local address that lies `immediate` bytes into the frame.
  bool takes_frame_address = false;
  /// Its place in tables of what is known about accesses; see execute/access_shapes.hpp.
  std::uint8_t shape = 0;
  /// An earlier access of its block has checked that shape, and the address register is unchanged since.
  bool repeats_address = false;
  /// Null if only the call stack can name a line of the student's.
  const SourceLine* line = nullptr;
  /// Of the PTX instruction that it is a part of, with the modifiers: "ld.global.f32".
  std::string_view opcode;
};

/// How a basic block ends. Lanes that the guard of its `last` instruction switches off go on to `next`.
enum class Exit : std::uint8_t {
  jump,
  jump_table,
  call,
  leave_function,
  leave_kernel,
  barrier,
  warp_operation
};

enum class BarrierKind : std::uint8_t { sync, arrive, count, all, any };

enum class WarpFunction : std::uint8_t {
  sync,
  shuffle_up,
  shuffle_down,
  shuffle_butterfly,
  shuffle_index,
  vote_all,
  vote_any,
  vote_uniform,
  vote_ballot,
  match_any,
  match_all,
  elect,
  reduce_add,
  reduce_and,
  reduce_or,
  reduce_xor,
  reduce_minimum,
  reduce_maximum,
  reduce_signed_minimum,
  reduce_signed_maximum,
};

/// A parameter's place among a frame's local bytes.
struct LocalRange {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

struct Call {
  /// Null for a call through the pointer in the first slot.
  const Function* callee = nullptr;
  std::vector<LocalRange> results;
  std::vector<LocalRange> arguments;
};

/// What a loop may spend on polling before other threads get a turn.
constexpr std::uint32_t polling_patience = 1024;

struct BasicBlock {
  std::vector<Instruction> body;
  Instruction last;
  Exit exit = Exit::jump;
  /// Indices among the function's blocks.
  std::uint32_t next = 0;
  std::uint32_t target = 0;
  /// PTX instructions.
  std::uint32_t length = 0;
  /// Not 0 if it looks at something that another thread or time may change.
  std::uint32_t polling_cost = 0;
  bool polls_beyond_block = false;
  std::vector<std::uint32_t> table;
  Call call;
  std::vector<LineCount> lines;
};

/// Pointers to the indices of the blocks that can follow; const for a const block.
template <class Block>
auto edges_of(Block& block) {
  std::vector<decltype(&block.next)> edges;
  if (block.exit == Exit::jump) edges.push_back(&block.target);
  for (auto& target : block.table) edges.push_back(&target);
  const bool comes_back =
      block.exit == Exit::call || block.exit == Exit::barrier || block.exit == Exit::warp_operation;
  if (comes_back || block.last.guard != false_slot) edges.push_back(&block.next);
  return edges;
}

/// A function that the driver would supply. It runs for one lane, whose arguments are at `call`'s ranges.
using Builtin = std::uint64_t (*)(Warp&, const BasicBlock& call, unsigned lane);

struct Function {
  std::string name;
  /// Ordered so that lanes in an earlier block can catch up with lanes in a later one.
  std::vector<BasicBlock> blocks;
  Builtin builtin = nullptr;
  std::vector<LocalRange> results;
  std::vector<LocalRange> parameters;
  std::uint32_t register_rows = 0;
  /// Local bytes hold the parameters, then the variables, then the arguments of calls.
  std::uint32_t end_of_variables = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t local_alignment = 16;
  /// Its frame on a card, as ptxas lays it out; 0 if that is not known.
  std::uint64_t stack_bytes = 0;
};

struct Program {
  /// The kernel comes first.
  std::deque<Function> functions;
  std::map<Address, const Function*> by_address;
  std::vector<Row> constants;
  /// The constants that hold the address of dynamic shared memory, with the array that each stands for.
  std::map<Slot, std::string> extern_shared_names;
  /// The names of what cannot be executed.
  std::deque<std::string> unsupported;
};

}  // namespace cugrade::emulator
