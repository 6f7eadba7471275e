#pragma once

// The words for what the speed model says.

#include <optional>
#include <string>
#include <vector>

#include "protocol/estimate.hpp"

namespace cugrade::feedback {

/// "52.1 us", "1.3 ms".
std::string length_of_time(double seconds);
/// "197 kB".
std::string amount_of_bytes(double bytes);

/// "shared memory and L1".
std::string_view limit_name(protocol::Limit limit);
protocol::Limit tightest_limit(const protocol::KernelProfile& kernel);
/// "1 launch of 16384 blocks of 256 threads".
std::string launches_of(const protocol::KernelProfile& kernel);
/// Sentences on what holds it up, on its occupancy, and on its bytes and arithmetic.
std::vector<std::string> summary_of(const protocol::KernelProfile& kernel);

/// "load 4, store 32 (4 would do)": a line's sectors or turns for each request. Empty if it makes none.
std::string per_request(const protocol::Requests& loads, const protocol::Requests& stores);

/// "Warp 0 of block (0, 0, 0) reads 'tile' in 32 turns at the banks, where 1 would do."
std::string caption_of(const protocol::WarpAccess& access);
/// What the lane reaches: "tile[1][0]", or "byte 128".
std::string place_of_lane(const protocol::WarpAccess& access, unsigned lane);

struct Advice {
  protocol::Change change;
  /// A few words, as for a heading.
  std::string title;
  /// What is slow, and then what to do.
  std::string cause;
  std::string remedy;
  /// The request that shows it.
  std::optional<protocol::WarpAccess> access;
};

/// The few changes that would gain much, best first. A function's copies and allocations may be needless; a
/// whole program's are not, so it is advised on its kernels and launches alone.
std::vector<Advice> advice_on(const protocol::Estimate& estimate, bool is_a_whole_program);

constexpr const char* nothing_to_gain =
    "No single change that the model knows would save a tenth of the time.";
constexpr const char* timers_read_estimates =
    "cugrade: the program's timers read estimates for an H200, as its kernels ran on the CPU.";

/// What the estimate leaves out or only guesses at; empty if nothing.
std::string caveats_of(const protocol::Estimate& estimate, bool is_a_whole_program);
/// The note of a `speed` check with no card.
std::string estimated_speed(double seconds, std::optional<double> ratio, double full_marks_ratio);

}  // namespace cugrade::feedback
