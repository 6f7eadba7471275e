#pragma once

// What the grader and a warden tell each other, in a memory file that the confined process never holds.
// The file is a Ledger and then the lists of a Plan.

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "sandbox/outcome.hpp"
#include "support/descriptor.hpp"
#include "support/mapping.hpp"

namespace cugrade::sandbox {

/// Descriptors from here up are the warden's own.
inline constexpr int lifeline_descriptor = 64;
inline constexpr int ledger_descriptor = 65;
/// The companion's descriptor n waits at this number plus n.
inline constexpr int companion_descriptors = 66;
inline constexpr int most_companion_descriptors = 8;

struct Terms {
  Limits limits;
  Alone alone;
  int landlock_abi = 0;
  /// The ids that the process and its companion take; with 0 they keep ours.
  uid_t user = 0;
  uid_t companion_user = 0;
  /// In `monotonic_seconds`. The process is then ended, through no fault of its own.
  double deadline = INFINITY;
  bool confined = false;
  bool gpu = false;
  bool child_processes = false;
  bool runs_build_tools = false;
  bool hosts_a_tool = false;
  bool fixed_addresses = false;
  bool serves_requests = false;
  bool is_companion = false;
  bool captures_output = false;
  bool merges_output = false;
  /// The warden removes the folder if the grader dies.
  bool owns_folder = false;
  /// Bit n is set if the process inherits descriptor n.
  std::uint64_t descriptors = 0;
};

struct Ledger {
  Terms terms;

  /// Odd while the grader waits for an answer.
  std::atomic<std::uint64_t> request{0};
  std::atomic<double> request_seconds{0};
  /// When the grader last looked for that answer.
  std::atomic<double> heartbeat{0};
  /// Set when the grader ends the process on purpose.
  std::atomic<bool> stop_wanted{false};

  bool finished = false;
  Ending ending = Ending::starved;
  /// The limit that it passed is one of `Terms::alone`.
  bool passed_alone = false;
  int wait_status = 0;
  double seconds = 0;
  std::size_t peak_memory_mb = 0;
  /// Why the process could not be started or confined.
  char failure[512] = {};
};

struct Plan {
  std::string program;
  /// Empty if there is none.
  std::string companion;
  std::string folder;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::vector<std::string> readable;
  /// Devices: read, write and ioctl.
  std::vector<std::string> devices;
};

Descriptor write_ledger(const Terms& terms, const Plan& plan);
Plan read_plan(int descriptor);

class MappedLedger {
 public:
  explicit MappedLedger(int descriptor)
      : mapping_(sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor) {}

  Ledger* operator->() const { return reinterpret_cast<Ledger*>(mapping_.data()); }
  Ledger& operator*() const { return *operator->(); }

 private:
  Mapping mapping_;
};

inline double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace cugrade::sandbox
