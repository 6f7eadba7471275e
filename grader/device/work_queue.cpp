#include "device/work_queue.hpp"

#include <algorithm>
#include <utility>

namespace cugrade::device {
namespace {

/// A card's queue is about this long, too.
constexpr std::size_t longest_queue = 1024;

Time real_time() { return std::chrono::steady_clock::now().time_since_epoch(); }

}  // namespace

WorkQueue::Ticket WorkQueue::add(std::function<void()> work) {
  pending_.push_back({std::move(work), real_time()});
  ++issued_;
  // Half of it runs, so that the next launches need no reply.
  if (pending_.size() > longest_queue) run_through(issued_ - longest_queue / 2);
  return issued_;
}

std::size_t WorkQueue::room() const { return longest_queue - pending_.size(); }

void WorkQueue::run_through(Ticket ticket) {
  if (has_run(ticket)) return;
  for (Time now = real_time(); !has_run(ticket);) {
    const Pending next = std::move(pending_.front());
    pending_.pop_front();
    device_clock_ = std::max(device_clock_, next.issued_at);
    next.work();
    const Time start = std::exchange(now, real_time());
    device_clock_ += now - start;
  }
}

void WorkQueue::abandon() { pending_.clear(); }

}  // namespace cugrade::device
