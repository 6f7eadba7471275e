#pragma once

// Shows the device where host code touches pinned and managed memory too early. While work is unawaited their
// pages are closed. An access then faults, is reported, and goes ahead as if nothing had happened. This is so
// in every run, so it tells the program nothing of the experiment.

#include <sys/uio.h>

#include <cstddef>
#include <span>

#include "protocol/link_messages.hpp"

namespace cugrade::guest {

/// Both take whole pages. The second opens and forgets all that start in the range.
void watch_pages(protocol::Address start, std::size_t size);
void forget_pages(protocol::Address start, std::size_t size);

/// It costs nothing if there are no pages, or they are so already.
void set_pages_closed(bool closed);

/// A system call does not fault on a closed page: it fails. So this keeps its buffers open while it lasts.
class LentToSystem {
 public:
  /// The parts must outlast this object.
  explicit LentToSystem(std::span<const iovec> parts);
  LentToSystem(const LentToSystem&) = delete;
  LentToSystem& operator=(const LentToSystem&) = delete;
  ~LentToSystem();

  /// Reports that the first `bytes` of the parts were reached.
  void report(protocol::HostDeed::Kind kind, std::size_t bytes) const;

 private:
  /// Empty unless some are watched.
  std::span<const iovec> parts_;
};

/// Returns `call()`, which moves at most `count` items to or from `buffer`, and returns how many or -1.
auto lending(const void* buffer, std::size_t count, std::size_t item_size, protocol::HostDeed::Kind kind,
             const auto& call) {
  const iovec part{const_cast<void*>(buffer), count * item_size};
  const LentToSystem lent({&part, 1});
  const auto moved = call();
  if (moved > 0) lent.report(kind, moved * item_size);
  return moved;
}

/// The same for a call that takes a list of buffers.
ssize_t lending(const iovec* parts, int count, protocol::HostDeed::Kind kind, const auto& call) {
  const LentToSystem lent({parts, parts == nullptr || count < 0 ? 0U : static_cast<unsigned>(count)});
  const ssize_t moved = call();
  if (moved > 0) lent.report(kind, moved);
  return moved;
}

}  // namespace cugrade::guest
