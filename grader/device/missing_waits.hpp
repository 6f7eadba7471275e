#pragma once

// Finds host accesses to pinned or managed memory that race with work. The guest reports an access when the
// work has mostly not run yet, so it is kept until that work has, and judged before any later work runs.
//
// The host and a kernel may also talk through flags, which the device sees only in part. Whatever could be
// such talk excuses an access.

#include <set>
#include <vector>

#include "device/observed.hpp"
#include "device/streams.hpp"

namespace cugrade::device {

class MissingWaits {
 public:
  explicit MissingWaits(const Observed& observed) : observed_(observed) {}

  void note_access(const protocol::HostDeed& deed, const Streams& streams);
  bool has_accesses() const { return !accesses_.empty(); }

  void before_work(std::uint64_t number);
  /// All queued work has run.
  void judge_all();
  /// The running work frees this in its stream.
  void judge_free(const emulator::Allocation& allocation, const protocol::HostStack& stack) const;

 private:
  struct Access {
    protocol::HostDeed deed;
    emulator::Allocation allocation;
    /// The last work that had been issued, and the last that had run.
    std::uint64_t issued = 0;
    std::uint64_t run = 0;
    /// What the host could know to be over.
    emulator::StreamProgress over{};
  };

  bool is_polling(const Access& access);
  void judge(const Access& access) const;
  void report(fact::MissingWait::Deed deed, const protocol::HostStack& stack,
              const emulator::Allocation& allocation, const emulator::StreamRaceChecker::Rival& rival) const;

  const Observed& observed_;
  std::vector<Access> accesses_;
  std::uint64_t last_run_ = 0;
  /// The last work that had been issued when the host polled, and what it polled since that was issued.
  std::uint64_t polled_for_ = 0;
  std::set<emulator::Address> flags_;
  std::uint64_t reported_bytes_ = 0;
};

}  // namespace cugrade::device
