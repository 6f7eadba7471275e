#pragma once

// What a run with a Focus did, for a student to read. No point depends on it.
//
// The emulator is deterministic, so a question that one trail leaves open is put to another run with another
// focus. Device addresses and moments mean the same in all of them.

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "protocol/facts.hpp"
#include "protocol/focus.hpp"
#include "protocol/invocation.hpp"

namespace cugrade::trail {

using protocol::BlockOfLaunch;
using protocol::Cell;

/// Counts all that happens in a run, in its order. The lanes of a warp share a moment.
using Moment = std::uint64_t;

/// A value as a thread read or wrote it.
struct Value {
  Cell cell;
  std::uint64_t bits = 0;
  /// As the instruction takes it. Code that only moves a value may take a float for an integer.
  protocol::TypeClass type = protocol::TypeClass::nothing;
  /// Nothing had written it, or it was made from such a value.
  bool is_garbage = false;
  Moment moment = 0;

  static auto members(auto& self) {
    return std::tie(self.cell, self.bits, self.type, self.is_garbage, self.moment);
  }
};

struct Access {
  fact::Access kind = fact::Access::read;
  BlockOfLaunch block;
  std::uint32_t thread = 0;
  /// How many barriers the block has passed.
  std::uint32_t barriers = 0;
  SourceLine where;
  /// Of an atomic: what the cell holds once the whole warp has had its turn.
  Value value;
  /// Of an atomic, such as "atomicAdd".
  std::string operation;
  std::uint64_t operand = 0;
  /// The first few reads that went into a written value. If any was garbage, one such is among them.
  std::vector<Value> sources;
  bool has_more_sources = false;
  /// A copy, whose value arrives at some later moment.
  bool is_asynchronous = false;

  bool writes() const { return kind != fact::Access::read; }
  /// Then the other value did not come from this access: the host wrote the cell too, or a copy was late.
  bool contradicts(const Value& other) const { return value.cell == other.cell && value.bits != other.bits; }
  static auto members(auto& self) {
    return std::tie(self.kind, self.block, self.thread, self.barriers, self.where, self.value, self.operation,
                    self.operand, self.sources, self.has_more_sources, self.is_asynchronous);
  }
};

/// Some lanes of a warp have come to a barrier.
struct Arrival {
  BlockOfLaunch block;
  std::uint32_t warp = 0;
  std::uint32_t lanes = 0;
  std::uint32_t barriers = 0;
  SourceLine where;
  Moment moment = 0;

  static auto members(auto& self) {
    return std::tie(self.block, self.warp, self.lanes, self.barriers, self.where, self.moment);
  }
};

/// An allocation, or a variable in global or shared memory.
struct Array {
  /// Mangled. An allocation has none.
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;

  static auto members(auto& self) { return std::tie(self.name, self.address, self.size); }
};

struct Launch {
  std::string kernel;
  std::string mangled_kernel;
  protocol::Extent grid;
  protocol::Extent block;
  std::uint64_t shared_bytes = 0;
  /// The first eight bytes of each.
  std::vector<std::uint64_t> arguments;
  std::vector<Array> shared_arrays;
  protocol::HostStack stack;
  Moment moment = 0;

  static auto members(auto& self) {
    return std::tie(self.kernel, self.mangled_kernel, self.grid, self.block, self.shared_bytes,
                    self.arguments, self.shared_arrays, self.stack, self.moment);
  }
};

/// One row that was written by something other than a kernel.
struct Transfer {
  enum class Kind : std::uint8_t { copy, memset, library, last = library };

  Kind kind = Kind::copy;
  std::uint64_t to = 0;
  std::uint64_t from = 0;
  std::uint64_t size = 0;
  /// Of a copy from the device of at most eight bytes.
  std::uint64_t bits = 0;
  /// Empty if the test itself did it.
  protocol::HostStack stack;
  Moment moment = 0;

  static auto members(auto& self) {
    return std::tie(self.kind, self.to, self.from, self.size, self.bits, self.stack, self.moment);
  }
};

/// The start of a test's call or launch.
struct Call {
  /// For each argument; 0 for one that is no buffer.
  std::vector<std::uint64_t> addresses;
  Moment moment = 0;

  static auto members(auto& self) { return std::tie(self.addresses, self.moment); }
};

struct Trail {
  std::vector<Call> calls;
  std::vector<Array> arrays;
  std::vector<Launch> launches;
  std::vector<Transfer> transfers;
  /// No call, array, launch or transfer is missing.
  bool has_all_work = false;
  std::vector<Access> accesses;
  /// Of the threads in focus.
  std::vector<Arrival> arrivals;
  /// None that the focus asks for is missing.
  bool has_all_accesses = false;

  static auto members(auto& self) {
    return std::tie(self.calls, self.arrays, self.launches, self.transfers, self.has_all_work, self.accesses,
                    self.arrivals, self.has_all_accesses);
  }
};

std::string encode(const Trail& trail);
/// Empty, and with nothing whole, if the bytes are not a trail.
Trail decode(std::string_view bytes);

}  // namespace cugrade::trail
