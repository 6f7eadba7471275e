#pragma once

// Repeats a call under a stopwatch. Each repeat gets inputs that the submission has not seen, poisoned
// outputs and a cold cache. Its outputs are set aside as soon as the clock stops, and only then does the
// grader say which elements it wants: so work that is skipped, remembered or finished later shows as a wrong
// result.

#include <memory>
#include <vector>

#include "guest/worker/call.hpp"
#include "guest/worker/stopwatch.hpp"

namespace cugrade::guest {

class TimedCall {
 public:
  /// Takes the inputs from the call's buffers, so it must not have been performed yet.
  explicit TimedCall(std::unique_ptr<Call> call);

  void refill(std::uint64_t seed);
  protocol::Reply perform();
  void write_sample(const protocol::Sample& request) const;

 private:
  /// On the card, for one buffer.
  struct Copies {
    Memory original;
    /// The output that was set aside, or an input on its way to the host.
    Memory spare;
  };

  std::unique_ptr<Call> call_;
  std::vector<Copies> copies_;
  std::size_t flush_bytes_ = flush_bytes();
  Memory zeros_{flush_bytes_, true};
  std::ptrdiff_t threads_before_ = 0;
};

}  // namespace cugrade::guest
