#pragma once

// An H200, as tests/benchmarks/calibration.cu measured it. A comment names the benchmark that a
// figure comes from. Times are in cycles unless they say otherwise.

#include <cstdint>

#include "protocol/estimate.hpp"

namespace cugrade::model::hopper {

using protocol::modelled_card::cycles_per_second;
using protocol::modelled_card::dram_bytes_per_second;
using protocol::modelled_card::multiprocessors;
using protocol::modelled_card::warps_per_multiprocessor;

// Of one multiprocessor, from NVIDIA's tuning guide.
constexpr unsigned schedulers = 4;
constexpr unsigned most_blocks = 32;
constexpr unsigned registers = 64 << 10;
constexpr unsigned shared_bytes = 228 << 10;
constexpr unsigned reserved_shared_bytes = 1 << 10;
constexpr unsigned l1_bytes = 256 << 10;
constexpr unsigned line_bytes = 128;

// latency/, read/
constexpr double branch = 12;
constexpr double predicate_to_branch = 9;
constexpr double barrier = 13;
constexpr double shared_latency = 26;
constexpr double l1_latency = 36;
constexpr double l2_latency = 290;
constexpr double dram_latency = 700;

// launch/blocks, read/4/1
constexpr double between_block_starts = 157;
constexpr double block_turnover = 200;
constexpr double block_turnover_per_warp = 10;

// l1/, l2/, gather/, scatter/, atomic/. L2's figures are for one multiprocessor's even share of it.
constexpr double l1_lookup = 0.27;
constexpr double l1_fill = 1;
constexpr double link_per_sector_read = 0.42;
constexpr double link_per_sector_written = 0.9;
constexpr double l2_per_request = 2;
constexpr double l2_per_sector_read = 0.85;
constexpr double l2_per_sector_written = 1;
constexpr double l2_per_partial_request = 4;
constexpr double l2_per_partial_sector = 2.53;
constexpr double l2_per_atomic_sector = 3;

// again/, copy/, chunks/
constexpr double l2_bytes_kept = 40e6;
constexpr double l2_bytes_left_unwritten = 8e6;
constexpr double dram_bytes_per_refetch = 100;

// atomic/. Each stretch of memory has one unit that does its atomics.
constexpr unsigned atomic_stretch_bytes = 1024;
constexpr double atomic_per_sector = 0.6;
constexpr double atomic_on_one_address = 1.45;
constexpr double float_atomic_on_one_address = 3.49;
/// Shared memory has no instruction for these, so they loop until their exchange succeeds.
constexpr double shared_float_atomic = 12;
constexpr double shared_wide_atomic = 22;

/// In seconds: call/
namespace calls {
constexpr double launch = 4.0e-6;
constexpr double memset = 1.3e-6;
constexpr double copy = 4.5e-6;
constexpr double event = 1.0e-6;
constexpr double other = 0.5e-6;
/// From the end of the work to the return of the wait.
constexpr double waking = 4.3e-6;
/// On the card, before each piece of work.
constexpr double gap = 1.6e-6;
constexpr double stream = 7.5e-6;
constexpr double graph = 5e-6;
/// Freeing takes as long again.
constexpr double allocation = 45e-6;
constexpr double allocation_per_byte = 0.6e-12;
constexpr double pinning_per_byte = 0.32e-9;
constexpr double pageable_bytes_per_second = 8e9;
constexpr double pinned_bytes_per_second = 41e9;
}  // namespace calls

}  // namespace cugrade::model::hopper
