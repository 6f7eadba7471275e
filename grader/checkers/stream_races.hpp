#pragma once

// Finds races between streams: two kernels, copies or memsets reach one byte, one of them changes it, and no
// stream, event or wait orders them. The emulator runs work in the order of issue, so the result alone would
// never show this.
//
// A write that leaves the value as it was does not count, so streams may upload overlapping halos.
//
// The same history says which work an access of the host's races with.

#include <array>
#include <deque>
#include <optional>
#include <span>
#include <string>

#include "checkers/buffer_uses.hpp"
#include "checkers/casebook.hpp"
#include "checkers/code_flow.hpp"
#include "checkers/history.hpp"
#include "checkers/stream_place.hpp"

namespace cugrade::emulator {

class StreamRaceChecker {
 public:
  /// Which of a piece of work's accesses something later could race with.
  enum class Exposure : std::uint8_t { none, shared_with_the_host, all };

  struct Rival {
    StreamWork work;
    bool writes = false;
  };

  /// The last pieces of work that may have talked with the host through its memory.
  struct Talk {
    /// It set what could be a flag.
    std::uint64_t told = 0;
    /// It read a flag, or used an atomic that is meant to be shared with the host.
    StreamWork cooperated;
    /// It used the result of an ordinary atomic, which could be a flag.
    StreamWork listened;
  };

  StreamRaceChecker(const Casebook& casebook, CodeFlow& flow) : casebook_(casebook), flow_(flow) {}

  /// Past this many bytes the history starts afresh, which can only hide a race.
  void set_memory_limit(std::size_t bytes) { memory_limit_ = bytes; }

  /// `host_is_free` says that the work runs while the host is not waiting in a call.
  void work_started(const Memory& memory, const StreamPlace& place, fact::Work what, std::uint64_t tag,
                    Exposure exposure, bool host_is_free);
  /// The first race of that work with an earlier one.
  std::optional<TaggedFact> work_ended();
  bool is_watching() const { return is_watching_; }

  bool can_delegate() const { return !is_watching_ || exposure_ != Exposure::all; }
  /// It then throws NeedsOrder at an access that is exposed.
  void follow(const StreamRaceChecker& chief);
  void take_over_from(std::span<const BufferUses* const> deputies) { uses_.take_over_from(deputies); }

  /// Call this for each end of a transfer. No budget bounds those, so the checker gives up after too many
  /// bytes.
  bool watches_transfer(Address address, std::size_t size, bool writes);

  void kernel_accessed(const MemoryAccess& access, Lanes lanes);
  void transfer_read(Address address, std::size_t size);
  void transfer_wrote(Address address, std::span<const std::byte> before, std::span<const std::byte> after);

  /// Work that has run, is not `over`, and conflicts with this access of the host's.
  std::optional<Rival> rival_of_the_host(bool writes, Address address, std::size_t size,
                                         const StreamProgress& over);
  /// Work that has used the allocation, and that the present work does not follow.
  std::optional<Rival> rival_of_a_free(const Allocation& allocation) const;
  const Talk& talk() const { return talk_; }
  const BufferUses& uses() const { return uses_; }

 private:
  /// A look is a kernel's load whose value is compared and not stored, as before an atomicMin.
  enum class Deed : std::uint8_t { read, look, write, atomic };

  /// One kind of deed by one piece of work. A Visit's time is its index here.
  struct Entry {
    StreamWork work;
    Deed deed;
    bool is_kernel;
  };

  static bool changes_memory(Deed deed) { return deed == Deed::write || deed == Deed::atomic; }

  bool is_exposed(Address address) const;
  bool is_unordered(const StreamWork& earlier) const;
  void note_talk(const MemoryAccess& access, Lanes lanes);
  void forget_if_full();
  /// Only a write needs the bytes.
  void visit(Deed deed, Address address, std::uint32_t size, const std::byte* before = nullptr,
             const std::byte* after = nullptr);
  History::Cell own_cell(Deed deed);
  const Entry* rival_in(History::Cell cell) const;
  void judge(Deed deed, const Entry* rival, Address address);

  const Casebook& casebook_;
  CodeFlow& flow_;
  History history_;
  std::deque<Entry> entries_;
  std::size_t memory_limit_ = 0;
  /// Work up to this number may have been waited for through a flag.
  std::uint64_t signalled_ = 0;
  std::uint64_t transferred_bytes_ = 0;
  Talk talk_;
  BufferUses uses_;

  StreamPlace place_;
  StreamWork work_;
  Exposure exposure_ = Exposure::none;
  bool host_is_free_ = false;
  bool is_watching_ = false;
  bool is_kernel_ = false;
  bool is_deputy_ = false;
  /// By deed.
  std::array<History::Cell, 4> own_cells_{};
  std::optional<TaggedFact> race_;
};

}  // namespace cugrade::emulator
