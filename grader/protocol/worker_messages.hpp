#pragma once

// What the grader asks of a worker. It starts with an empty packet, and each request has one reply. Once a
// submission is loaded, replies and notes are untrusted input.

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "protocol/experiment.hpp"
#include "protocol/invocation.hpp"

namespace cugrade::protocol {

constexpr int request_descriptor = 5;
constexpr int notes_descriptor = 6;
constexpr std::size_t longest_reply = 4096;

/// Creates the context and runs a known-good kernel. The reply is a CardState.
struct CheckCard {
  static auto members(auto& /*self*/) { return std::tie(); }
};

/// Opens the card, but creates no context.
struct OpenCard {
  static auto members(auto& /*self*/) { return std::tie(); }
};

struct CardState {
  /// Empty if the card works.
  std::string problem;
  std::uint64_t free_bytes = 0;
  /// The usual time of a tiny kernel and the wait for it: microseconds, unless others are using the card.
  double latency_seconds = 0;
  double peak_bytes_per_second = 0;
  double peak_flops = 0;

  static auto members(auto& self) {
    return std::tie(self.problem, self.free_bytes, self.latency_seconds, self.peak_bytes_per_second,
                    self.peak_flops);
  }
};

/// Loads the attached shared object, with globals of its own however often it was loaded before.
struct Load {
  /// The processor time that the submission's own host code may take for each request; 0 for no bound.
  double own_code_seconds = 0;

  static auto members(auto& self) { return std::tie(self.own_code_seconds); }
};

/// The worker becomes the program. It replies only if there is no `main`. The two files of
/// transfers.hpp may be attached.
struct RunMain {
  std::vector<std::string> arguments;

  static auto members(auto& self) { return std::tie(self.arguments); }
};

/// The files of inputs and of outputs are attached.
struct Invoke {
  Invocation invocation;
  /// Of the function or the kernel's host stub, from where the library is loaded.
  std::uint64_t address = 0;
  /// Poison and guard zones. They would hide faults from a tool on the card. An emulator's worker always gets
  /// them, so that it cannot tell whether checkers are on; without this, their being written is not reported.
  bool guarded = true;
  /// Keeps the buffers for TimeCall, until the next Load.
  bool keep = false;

  static auto members(auto& self) { return std::tie(self.invocation, self.address, self.guarded, self.keep); }
};

/// Gives the kept invocation inputs resampled by `seed`, and poisoned outputs.
struct Refill {
  std::uint64_t seed = 0;
  /// The processor core to work on.
  std::int32_t core = 0;

  static auto members(auto& self) { return std::tie(self.seed, self.core); }
};

/// Repeats the kept invocation, and sets its outputs aside at once. It does little else, so that the grader's
/// clock bounds the call closely.
struct TimeCall {
  std::int32_t core = 0;

  static auto members(auto& self) { return std::tie(self.core); }
};

/// Of each output that was set aside, writes elements chosen by `seed` to the start of its place in the file.
struct Sample {
  std::uint64_t seed = 0;
  /// An output with no more elements than this is written whole.
  std::uint64_t count = 0;

  static auto members(auto& self) { return std::tie(self.seed, self.count); }
};

using Request = std::variant<CheckCard, Load, RunMain, Invoke, Refill, TimeCall, Sample, OpenCard>;

struct Reply {
  /// The worker could not do its own part, such as loading or allocating.
  std::string problem;
  /// CUDA's words for an error that ruins the context, such as an illegal address.
  std::string fault;
  /// CUDA's words for an error that the call left behind, or for a launch that was refused.
  std::string error;
  std::string result;
  /// The first argument whose guard zone was written, counted from 1, and the index of that element.
  std::uint32_t overrun_argument = 0;
  std::int64_t overrun_index = 0;
  double seconds = 0;
  /// Threads that the call started and left running.
  std::uint32_t new_threads = 0;
  /// What a Load or an Invoke launched, by the worker's own word. The trusted end takes it from the Notes.
  KernelCounts kernels;

  static auto members(auto& self) {
    return std::tie(self.problem, self.fault, self.error, self.result, self.overrun_argument,
                    self.overrun_index, self.seconds, self.new_threads);
  }
};

/// A memory file that the worker keeps current, so that it outlasts any ending.
struct Notes {
  static constexpr std::size_t deepest_stack = 32;

  /// Where the submission crashed or was last seen running, as a HostStack.
  std::uint64_t stack[deepest_stack];
  std::uint64_t depth;
  std::uint64_t out_of_time;
  /// What a segmentation fault tried to reach.
  std::uint64_t fault_address;
  /// A reply could not be sent.
  std::uint64_t lost_channel;
  double kernel_seconds;

  struct Kernel {
    char name[longest_kernel_name];
    std::uint64_t launches;
  };
  /// Those launched for the latest request.
  std::uint64_t kernel_count;
  Kernel kernels[256];
};

}  // namespace cugrade::protocol
