#pragma once

// When a program's calls and work would end on the modelled card. Times are in seconds.
//
// Work runs only when it is waited for, so its length is known late. Each piece therefore remembers when it
// was issued and what it follows, and takes its place as it runs. Uploads, downloads and kernels can overlap
// one another; two kernels cannot.

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "device/streams.hpp"
#include "emulator/memory.hpp"
#include "protocol/estimate.hpp"

namespace cugrade::device {

class Timeline {
 public:
  enum class Engine : std::uint8_t { kernels, uploads, downloads };

  struct Copy {
    std::size_t bytes = 0;
    bool to_device = false;
    bool from_device = false;
    bool is_pageable = false;
  };

  /// It keeps the totals of `estimate`.
  Timeline(protocol::EstimatePlan::Purpose purpose, protocol::Estimate& estimate)
      : purpose_(purpose), estimate_(estimate) {}

  /// The program's own code has run for so long by now.
  void set_own_time(double seconds) { own_time_ = std::max(own_time_, seconds); }
  /// Puts what the call takes on the host's clock.
  void make_call(const protocol::Command& command, const emulator::Memory& memory);
  /// What calls and waits have added to the host's clock.
  double added_time() const { return added_time_; }

  /// The same work, which also takes its place after `before`.
  std::function<void()> placed(std::function<void()> work, const Milestone& before, WorkQueue::Ticket ticket);
  /// The running work keeps an engine busy.
  void occupy(Engine engine, double seconds);
  // The same work, which also takes the time of a copy or a memset.
  std::function<void()> with_copy(std::function<void()> work, const Copy& copy);
  std::function<void()> with_fill(std::function<void()> work, std::size_t bytes);
  /// How far the running work has got.
  double device_time() const { return running_.value_or(backlog_); }

  /// The work up to there has run.
  void wait_for(const Milestone& milestone);
  /// What has run so far no longer counts.
  void start_afresh();
  /// How long it would be until a wait for all that has run returned.
  double end() const;

 private:
  double host_time() const { return own_time_ + added_time_; }
  double end_of(const emulator::StreamProgress& progress) const;
  double seconds_to_allocate(protocol::Storage storage, double bytes) const;

  protocol::EstimatePlan::Purpose purpose_;
  protocol::Estimate& estimate_;
  double origin_ = 0;
  double own_time_ = 0;
  double added_time_ = 0;
  std::array<double, 3> engine_free_at_{};
  /// The end of the work that was issued before anything was timed.
  double backlog_ = 0;
  std::optional<double> running_;
  /// By ticket, from the first that was placed.
  std::vector<double> ends_;
  WorkQueue::Ticket first_ticket_ = 0;
};

}  // namespace cugrade::device
