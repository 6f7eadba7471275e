#pragma once

// Finds the copies and memsets that a card's runtime accepts, but that cannot do what the program meant.

#include <map>
#include <optional>
#include <set>

#include "device/observed.hpp"
#include "protocol/link_messages.hpp"

namespace cugrade::device {

/// One end of a copy.
struct CopyEnd {
  protocol::Box box;
  /// From its first byte to its last.
  std::uint64_t span = 0;
  /// Of pageable memory, if the guest knows.
  std::optional<fact::HostObject> object;
};

class TransferChecks {
 public:
  explicit TransferChecks(const Observed& observed) : observed_(observed) {}

  // These are for the time of the call.
  void check_copy(const CopyEnd& to, const CopyEnd& from, const protocol::Size3& size,
                  const protocol::HostStack& stack);
  void check_fill(const protocol::Fill& fill, emulator::Address to, const protocol::HostStack& stack);
  /// The same request, unless a variation mends it.
  protocol::Size3 varied_size(emulator::Address from, const protocol::Size3& size,
                              const protocol::HostStack& stack) const;
  protocol::Fill varied(protocol::Fill fill, const protocol::HostStack& stack) const;

  void before_download(const CopyEnd& to, const CopyEnd& from, const protocol::HostStack& stack);
  /// The kernel's argument points into the allocation, and the kernel has used it.
  void kernel_used(const emulator::Allocation& allocation, const emulator::BufferUse& use);
  /// If a kernel read what an upload or memset left out, a fact about that call to stand in its place.
  std::optional<protocol::Fact> cause_of(const emulator::TaggedFact& found) const;

  /// Passes on the suspicions that later calls could have changed.
  void finish();

 private:
  struct Call {
    protocol::HostStack stack;
    std::uint64_t number = 0;
  };

  void check_host_end(fact::Operand operand, const CopyEnd& end, const protocol::HostStack& stack);
  void note_filling(emulator::Address to, std::uint64_t bytes, const protocol::HostStack& stack);
  void suspect_value(std::int32_t value, const protocol::HostStack& stack, const std::string& kernel = "");
  bool is_varied(const protocol::HostStack& stack) const;

  const Observed& observed_;
  /// Of each call site, the copy that goes farthest into a variable.
  std::map<std::pair<protocol::HostStack, fact::Operand>, fact::HostOverrun> farthest_;
  std::set<protocol::HostStack> suspected_values_;
  // These are by the allocation's tag.
  /// The last call that filled it, if that covered only its start; and how many bytes.
  std::map<std::uint64_t, Call> short_fillings_;
  /// A memset to a small number, which is a fault unless the elements are bytes; and that number.
  std::map<std::uint64_t, Call> small_values_;
  /// Empty once a download has covered any other part.
  std::map<std::uint64_t, std::optional<protocol::Fact>> short_downloads_;
};

}  // namespace cugrade::device
