#pragma once

// Decides which blocks of a launch are tried on several threads, and runs the rest in order. Only the time
// that a launch takes depends on these decisions.
//
// A small launch runs in order. Otherwise each wave is kept as soon as it has passed. After one that fails,
// blocks run in order for long enough that the waste stays a small part of the whole. With observers, the
// launch is all or nothing: they could not judge a later block without having seen the earlier ones.

#include <memory>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

class Foreman {
 public:
  explicit Foreman(Sharing sharing);
  ~Foreman();

  /// Runs every block of a launch, and leaves the result in its outcome.
  void run(Run& run);
  /// The launch's own, or a small part of it if its middle block takes well over an even share. That block
  /// is undone.
  std::uint64_t budget_worth_spending(Run& run);
  std::uint64_t shared_blocks() const;

 private:
  struct Records;
  class Job;

  std::unique_ptr<Records> records_;
};

}  // namespace cugrade::emulator
