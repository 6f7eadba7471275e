#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "device/trace.hpp"

namespace cugrade::device {

/// The work of all streams, in the order it was issued, which is one of the orders that a card may choose.
/// Nothing runs until it is waited for, so a program that reads a result too early finds none, as on a card.
class WorkQueue {
 public:
  /// Counts pieces of work from 1.
  using Ticket = std::uint64_t;

  Ticket add(std::function<void()> work);
  void run_through(Ticket ticket);
  void run_all() { run_through(issued_); }
  /// Drops all that has not run.
  void abandon();

  Ticket next_ticket() const { return issued_ + 1; }
  bool has_run(Ticket ticket) const { return ticket <= issued_ - pending_.size(); }
  /// How much can be added before anything has to run.
  std::size_t room() const;
  bool empty() const { return pending_.empty(); }

  /// The real time at which the running work would have begun, had each piece run as early as it could.
  Time device_clock() const { return device_clock_; }

 private:
  struct Pending {
    std::function<void()> work;
    Time issued_at;
  };

  std::deque<Pending> pending_;
  Ticket issued_ = 0;
  Time device_clock_{};
};

}  // namespace cugrade::device
