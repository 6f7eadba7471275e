#pragma once

// Finds races between streams: two kernels, copies or memsets reach one byte, one of them changes it, and no
// stream, event or wait orders them. The emulator runs work in the order of issue, so the result alone would
// never show this.
//
// A write that leaves the value as it was does not count, so streams may upload overlapping halos.

#include <array>
#include <deque>
#include <optional>
#include <span>
#include <string>

#include "checkers/casebook.hpp"
#include "checkers/code_flow.hpp"
#include "checkers/history.hpp"
#include "checkers/stream_place.hpp"

namespace cugrade::emulator {

class StreamRaceChecker {
 public:
  struct Work {
    fact::Work what;
    /// The caller's own: a call site, for example.
    std::uint64_t tag = 0;
  };

  StreamRaceChecker(const Casebook& casebook, CodeFlow& flow) : casebook_(casebook), flow_(flow) {}

  /// Past this many bytes the history starts afresh, which can only hide a race.
  void set_memory_limit(std::size_t bytes) { memory_limit_ = bytes; }

  void work_started(const StreamPlace& place, Work work);
  /// The first race of that work with an earlier one.
  std::optional<TaggedFact> work_ended();
  bool is_watching() const { return is_watching_; }

  /// Call this before each transfer. No budget bounds those, so the checker gives up after too many bytes.
  bool watches_transfer_of(std::size_t size);

  void kernel_accessed(const MemoryAccess& access, Lanes lanes);
  void transfer_read(Address address, std::size_t size);
  void transfer_wrote(Address address, std::span<const std::byte> before, std::span<const std::byte> after);

 private:
  /// A look is a kernel's load whose value is compared and not stored, as before an atomicMin.
  enum class Deed : std::uint8_t { read, look, write, atomic };

  /// One kind of deed by one piece of work. A Visit's time is its index here.
  struct Entry {
    Work work;
    unsigned stream;
    std::uint64_t number;
    Deed deed;
    bool is_kernel;
  };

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

  StreamPlace place_;
  Work work_;
  bool is_watching_ = false;
  bool is_kernel_ = false;
  /// By deed.
  std::array<History::Cell, 4> own_cells_{};
  std::optional<TaggedFact> race_;
};

}  // namespace cugrade::emulator
