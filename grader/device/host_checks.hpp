#pragma once

// The safety checks of host code. They change nothing that the program can see, except under a Variation.

#include <map>
#include <set>
#include <string>

#include "device/host_writes.hpp"
#include "device/missing_waits.hpp"
#include "device/transfer_checks.hpp"
#include "device/unwritten_results.hpp"

namespace cugrade::device {

class HostChecks {
 public:
  explicit HostChecks(const Observed& observed) : observed_(observed) {}
  HostChecks(const HostChecks&) = delete;
  HostChecks& operator=(const HostChecks&) = delete;

  MissingWaits& waits() { return waits_; }
  TransferChecks& transfers() { return transfers_; }

  void allocated(const emulator::Allocation& allocation);
  void before_free(const emulator::Allocation& allocation);

  /// The host's stand-in for this variable has changed.
  void note_assignment(const protocol::HostDeed& deed);
  /// The program has given the variable to a call, so it knows that the stand-in is another thing.
  void note_symbol(const emulator::Allocation& variable) { known_symbols_.insert(variable.name); }

  /// Starts the checker of streams too.
  void before_work(const emulator::StreamPlace& place, const Streams& streams, const fact::Work& what,
                   std::uint64_t tag);
  void after_kernel(const RanKernel& kernel);
  void before_download(const CopyEnd& to, const CopyEnd& from, const protocol::Size3& size,
                       const protocol::HostStack& stack);

  /// Nothing more will run.
  void finish();

 private:
  void report_assignments(const RanKernel& kernel);

  const Observed observed_;
  MissingWaits waits_{observed_};
  HostWrites host_writes_{observed_};
  UnwrittenResults results_{observed_};
  TransferChecks transfers_{observed_};
  /// By the variable's name.
  std::map<std::string, protocol::HostStack> assignments_;
  std::set<std::string> known_symbols_;
  std::uint64_t running_ = 0;
  std::size_t kernels_since_an_assignment_ = 0;
  bool is_awaited_ = false;
};

}  // namespace cugrade::device
