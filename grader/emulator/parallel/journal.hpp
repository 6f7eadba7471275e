#pragma once

// What lets blocks run at once on the device's own memory, and be taken back.
//
// Each thread keeps a Journal of the global bytes that its blocks reach, and saves a page before the first
// store to it. Now and then it adds its marks to the Transaction's. If no byte that was written was also
// reached by other blocks, then the order of the blocks made no difference.
//
// Most buffers are only read. So one whose first access is a load is taken to be such, and its loads are not
// marked. A store to it ends the attempt, and the next one knows better.
//
// An atomic whose result is unused does not happen at once. It is kept, to be replayed in the order of the
// blocks, and conflicts only with other kinds of access.

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "emulator/observer.hpp"

namespace cugrade::emulator {

/// Marks have a bit for each byte, so a word of them covers a line.
constexpr std::size_t journal_line_bytes = 64;
constexpr std::size_t journal_page_bytes = 1024;
using ByteMarks = std::array<std::uint64_t, journal_page_bytes / journal_line_bytes>;

struct JournalPage {
  std::mutex mutex;
  std::atomic<bool> is_saved = false;
  Address address = 0;
  std::span<std::byte> bytes;
  ByteMarks reached{};
  ByteMarks reached_twice{};
  ByteMarks written{};
  /// By deferred atomics. These bytes count as written, and not as reached.
  ByteMarks updated{};
  std::array<std::byte, journal_page_bytes> before;
};

struct JournalBuffer {
  enum class Use : std::uint8_t { unknown, only_read, marked };

  Memory::Window window;
  std::uint64_t serial = 0;
  /// The host might see a store that is out of order.
  bool is_watched = false;
  std::atomic<Use> use = Use::unknown;
  std::once_flag has_pages;
  std::vector<std::atomic<JournalPage*>> pages;
};

/// One thread's dealings with a buffer.
struct BufferView {
  JournalBuffer* buffer = nullptr;
  JournalBuffer::Use use = JournalBuffer::Use::unknown;
  /// Among the journal's own pages, counted from 1.
  std::vector<std::uint32_t> own_pages;

  bool is_only_read() const { return use == JournalBuffer::Use::only_read; }
};

/// Atomics that have yet to happen.
class DeferredAtomics {
 public:
  struct Update {
    std::byte* place;
    std::uint64_t operand;
  };
  using Replay = void (*)(std::span<const Update>);

  void add(Replay how, Update update) {
    if (runs_.empty() || runs_.back().first != how) runs_.emplace_back(how, 0);
    ++runs_.back().second;
    updates_.push_back(update);
  }
  /// Null unless that entry is an update of `place` by `how`, and none of another kind follows.
  Update* in_last_run(std::size_t index, Replay how, const std::byte* place) {
    const bool is_there =
        !runs_.empty() && runs_.back().first == how && updates_.size() - 1 - index < runs_.back().second;
    return is_there && updates_[index].place == place ? &updates_[index] : nullptr;
  }
  std::size_t count() const { return updates_.size(); }
  void replay() const;
  std::size_t bytes() const { return updates_.size() * sizeof(Update) + runs_.size() * sizeof(runs_[0]); }

 private:
  std::vector<Update> updates_;
  std::vector<std::pair<Replay, std::size_t>> runs_;
};

/// What the journals of one launch have in common.
class Transaction {
 public:
  /// `rewritten` has the serial numbers of buffers that the kernel both reads and writes, and gains more.
  Transaction(Memory& memory, const Launch& launch, std::set<std::uint64_t>& rewritten)
      : memory_(memory), host_may_look_(launch.host_may_look), rewritten_(rewritten) {}

  JournalBuffer& buffer_at(Address address);
  void note_rewritten(const JournalBuffer& buffer);
  /// Between attempts. False if nothing new was learnt.
  bool start_marking_rewritten();

 private:
  std::mutex mutex_;
  Memory& memory_;
  bool host_may_look_;
  std::set<std::uint64_t>& rewritten_;
  std::map<Address, JournalBuffer> buffers_;
};

/// Whatever it cannot vouch for, it answers by throwing NeedsOrder.
class Journal {
 public:
  enum class Deed : std::uint8_t { read, write, deferred_update };

  /// Also for a new attempt, since what is known of the buffers may have changed.
  void start(Transaction& transaction);
  BufferView& view_at(Address address);

  /// Call it before the access. False for a load from a buffer that is only read, which needs no `mark`.
  bool needs_marks(BufferView& view, Deed deed) {
    return (deed != Deed::read || !view.is_only_read()) && settle_use(view, deed);
  }
  /// The range lies within the buffer.
  void mark(BufferView& view, Address address, std::size_t size, Deed deed);
  /// The same, for so many bytes at each lane's distance from an address.
  void mark_lanes(BufferView& view, Address first, std::span<const std::int64_t, warp_size> distances,
                  Lanes lanes, std::size_t size, Deed deed);
  /// Both steps, for any range.
  void note(Address address, std::size_t size, Deed deed);
  /// Whether this thread's present blocks have stored to all of an aligned access.
  bool has_written(Address address, std::size_t size);

  /// Adds its marks to the transaction's. False if they conflict with those of other blocks.
  bool publish();
  /// The same, and the blocks that follow count as others.
  bool close_blocks();

  DeferredAtomics atomics;
  /// Where among them the last update of a place may be. A histogram has millions, of a few places.
  std::uint32_t& last_update_of(const std::byte* place) {
    return last_updates_[reinterpret_cast<std::uintptr_t>(place) / sizeof(std::uint32_t) %
                         last_updates_.size()];
  }

  // These concern the pages that this journal gave to the transaction, and need all threads to be at rest.
  void undo();
  void report_stores(Observer& observer) const;
  void forget_pages();
  /// Keeps a little storage for the next launch.
  void trim();

  std::size_t bytes() const {
    return entries_.size() * sizeof(JournalPage) + own_count_ * sizeof(OwnPage) + atomics.bytes();
  }

 private:
  struct OwnPage {
    JournalPage* shared = nullptr;
    std::uint32_t* entry = nullptr;
    ByteMarks reached{};
    ByteMarks published{};
    ByteMarks written{};
    ByteMarks updated{};
  };

  bool settle_use(BufferView& view, Deed deed);
  void mark_line(BufferView& view, std::size_t offset, std::uint64_t marks, Deed deed);
  OwnPage& open_page(BufferView& view, std::size_t number);
  JournalPage& shared_page(JournalBuffer& buffer, std::size_t number);

  Transaction* transaction_ = nullptr;
  std::array<std::uint32_t, 4096> last_updates_{};
  /// By the end of the buffer.
  std::map<Address, BufferView> views_;
  std::vector<OwnPage> own_pages_;
  std::size_t own_count_ = 0;
  std::deque<JournalPage> pages_;
  /// For each page in use, where its buffer points to it.
  std::vector<std::atomic<JournalPage*>*> entries_;
};

}  // namespace cugrade::emulator
