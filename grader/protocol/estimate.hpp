#pragma once

// What the speed model is asked for, and what it says. See model/sampling.hpp.

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "protocol/facts.hpp"

namespace cugrade::protocol {

struct EstimatePlan {
  enum class Purpose : std::uint8_t {
    /// The program's timers read the estimate, and its own host code takes the time that it does.
    timers,
    /// As `speed` times a function: from its first call to the end of its work. What it allocates and keeps
    /// is free, as that call is not the first.
    call,
    /// As `speed` times a program: its kernels alone, each from a cold cache.
    kernels,
    last = kernels
  };

  Purpose purpose = Purpose::timers;
  /// For all launches together. One that would pass it is only sampled, and so leaves wrong results.
  std::uint64_t instructions_run_whole = std::numeric_limits<std::uint64_t>::max();
  /// Fills in `Estimate::kernels`.
  bool explains = false;

  static auto members(auto& self) {
    return std::tie(self.purpose, self.instructions_run_whole, self.explains);
  }
};

/// What a kernel can wait for.
enum class Limit : std::uint8_t {
  // Of one multiprocessor.
  issue,
  integer_unit,
  special_unit,
  double_unit,
  tensor_cores,
  /// Shared memory is a part of it.
  l1,
  barriers,
  link_to_l2,
  // Of the whole card.
  l2,
  dram,
  contended_atomics,
  block_starts,
  /// Nothing is busy: each warp waits for its own earlier instructions.
  latency,
  last = latency
};

constexpr std::size_t limit_count = static_cast<std::size_t>(Limit::last) + 1;

/// What a student could change.
enum class Remedy : std::uint8_t {
  // Of a line.
  coalesce,
  avoid_bank_conflicts,
  share_tiles,
  reuse_registers,
  combine_atomics,
  avoid_local_memory,
  use_floats,
  simplify_arithmetic,
  fill_warps,
  load_ahead,
  // Of a launch.
  more_blocks,
  longer_blocks,
  raise_occupancy,
  // Of the host's code.
  fewer_launches,
  fewer_copies,
  fewer_allocations,
  last = fewer_allocations
};

struct Change {
  Remedy remedy = Remedy::coalesce;
  /// The line where it gains most, if it is about lines.
  SourceLine where;
  double seconds_saved = 0;

  static auto members(auto& self) { return std::tie(self.remedy, self.where, self.seconds_saved); }
};

/// One request, as a warp really made it.
struct WarpAccess {
  bool is_shared = false;
  bool is_store = false;
  std::array<std::uint32_t, 3> block{};
  std::uint32_t warp = 0;
  std::uint32_t lanes = 0;
  /// For each lane.
  std::uint32_t bytes = 0;
  /// By lane, from the start of the buffer. The model gives addresses, and the device finds their buffer.
  std::array<std::uint64_t, 32> offsets{};
  /// The sectors that it takes, or its turns at the banks; and the fewest that could carry as much.
  std::uint32_t cost = 0;
  std::uint32_t least_cost = 0;
  fact::Buffer buffer;

  static auto members(auto& self) {
    return std::tie(self.is_shared, self.is_store, self.block, self.warp, self.lanes, self.bytes,
                    self.offsets, self.cost, self.least_cost, self.buffer);
  }
};

/// Requests of one kind, and their sectors or their turns at the banks.
struct Requests {
  double count = 0;
  double cost = 0;
  double least_cost = 0;

  static auto members(auto& self) { return std::tie(self.count, self.cost, self.least_cost); }
};

/// Scaled up from the samples to all of a kernel's launches.
struct LineProfile {
  SourceLine where;
  /// Its share of the kernel's time.
  double seconds = 0;
  /// In machine instructions, and their lanes that are switched on.
  double instructions = 0;
  double active_lanes = 0;
  Requests global_loads, global_stores, shared_loads, shared_stores;
  /// By single threads.
  double atomics = 0;
  /// Those that waste most.
  std::optional<WarpAccess> global_access, shared_access;

  static auto members(auto& self) {
    return std::tie(self.where, self.seconds, self.instructions, self.active_lanes, self.global_loads,
                    self.global_stores, self.shared_loads, self.shared_stores, self.atomics,
                    self.global_access, self.shared_access);
  }
};

/// How many blocks a multiprocessor holds at once, and why no more.
struct Occupancy {
  enum class Cause : std::uint8_t {
    full,
    grid,
    small_blocks,
    registers,
    shared_memory,
    last = shared_memory
  };

  std::uint32_t blocks = 0;
  std::uint32_t warps = 0;
  Cause cause = Cause::full;

  static auto members(auto& self) { return std::tie(self.blocks, self.warps, self.cause); }
};

struct KernelProfile {
  std::string name;
  std::uint64_t launches = 0;
  // Of its longest launch.
  std::uint64_t blocks = 0;
  std::uint32_t threads = 0;
  std::uint32_t registers = 0;
  std::uint64_t shared_bytes = 0;
  Occupancy occupancy;
  // Over all its launches.
  double seconds = 0;
  double flops = 0;
  double dram_bytes = 0;
  /// By Limit: how long it would take if nothing else held it up.
  std::array<double, limit_count> busy_seconds{};
  std::vector<LineProfile> lines;
  std::vector<Change> changes;

  static auto members(auto& self) {
    return std::tie(self.name, self.launches, self.blocks, self.threads, self.registers, self.shared_bytes,
                    self.occupancy, self.seconds, self.flops, self.dram_bytes, self.busy_seconds, self.lines,
                    self.changes);
  }
};

struct Estimate {
  /// Of all that the plan's purpose covers. The parts can overlap.
  double seconds = 0;
  double kernel_seconds = 0;
  /// The host's, in launches and in the waits that follow them.
  double launching_seconds = 0;
  double copying_seconds = 0;
  double allocating_seconds = 0;
  std::uint64_t launches = 0;
  /// Those that were only sampled.
  std::uint64_t launches_cut_short = 0;
  /// Some work could not be sampled, and its time is a guess.
  bool is_rough = false;
  bool was_read_by_a_timer = false;
  std::vector<KernelProfile> kernels;

  static auto members(auto& self) {
    return std::tie(self.seconds, self.kernel_seconds, self.launching_seconds, self.copying_seconds,
                    self.allocating_seconds, self.launches, self.launches_cut_short, self.is_rough,
                    self.was_read_by_a_timer, self.kernels);
  }
};

/// Of the card that is modelled, for a roofline.
namespace modelled_card {
constexpr const char* name = "H200";
constexpr unsigned multiprocessors = 132;
constexpr unsigned warps_per_multiprocessor = 64;
constexpr double cycles_per_second = 1.98e9;
constexpr double dram_bytes_per_second = 4.3e12;
constexpr double flops = cycles_per_second * multiprocessors * 128 * 2;
}  // namespace modelled_card

}  // namespace cugrade::protocol
