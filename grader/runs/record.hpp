#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "feedback/test_finding.hpp"
#include "runs/suite.hpp"
#include "runs/worker.hpp"

namespace cugrade::runs {

using feedback::TestFinding;
struct Transcript;

/// Thrown to end a test early.
struct EndTest {
  TestFinding failure;
  /// If not empty, why the test cannot be decided here; `failure` is then at most something to show.
  /// The worker's own words stand after a colon.
  std::string pending;
};

enum class Status { passed, failed, pending };

struct Measurement {
  double seconds = 0;
  /// Both are 0 where there is no reference.
  double reference_seconds = 0;
  double ratio = 0;
  /// The sizes of the call's buffers; 0 for a program.
  double bytes = 0;
  /// Too noisy to tell, even after retrying.
  bool disturbed = false;
  /// Why the time cannot be believed.
  std::string suspicion;
  bool leaves_threads = false;
};

/// All that a run left behind.
struct Record {
  Test test;
  Status status = Status::passed;
  /// If it failed. If it is pending, this may have something to show.
  TestFinding failure;
  /// Why it is pending.
  std::string reason;
  /// One for each process that ran the student's code. On the emulator, each has the device's record.
  std::vector<Execution> executions;
  bool large = false;
  bool ran_main = false;
  /// Whether it is pending only because there is no card.
  bool needs_gpu = false;
  /// It passed only on a forgiving run.
  bool was_forgiven = false;
  protocol::KernelCounts kernels;

  /// How the card was: after a wrong result, for a card check, or while timing.
  std::optional<protocol::CardState> card;
  /// The most that one call's or program's inputs and outputs took.
  std::uint64_t data_bytes = 0;
  /// The card is older than the emulator's architecture, so the two ran different code.
  bool ran_older_code = false;
  /// Of a timed run whose test passed before the timing began.
  std::optional<Measurement> measurement;
  /// Null unless the experiment has a focus.
  std::shared_ptr<const Transcript> transcript;

  bool passed() const { return status == Status::passed; }
  bool failed() const { return status == Status::failed; }
  bool pending() const { return status == Status::pending; }
  bool timed_out() const { return failed() && failure.finding.kind == FindingKind::timeout; }
  bool ran_away() const { return timed_out() || (failed() && failure.finding.kind == FindingKind::limit); }

  static Record undecided(Test test, std::string reason, bool needs_gpu = false) {
    return {.test = std::move(test),
            .status = Status::pending,
            .reason = std::move(reason),
            .needs_gpu = needs_gpu};
  }
};

}  // namespace cugrade::runs
