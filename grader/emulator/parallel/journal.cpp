#include "emulator/parallel/journal.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "emulator/execute/lanes.hpp"

namespace cugrade::emulator {
namespace {

using BufferUsage = JournalBuffer::Use;

/// For a range within one line.
std::uint64_t marks_of(std::size_t offset, std::size_t size) {
  return ~std::uint64_t{0} >> (journal_line_bytes - size) << offset % journal_line_bytes;
}

std::size_t line_in_page(std::size_t offset) { return offset % journal_page_bytes / journal_line_bytes; }

/// Calls `work(offset, size)` for each run of marked bytes.
template <class Work>
void for_each_marked_run(const ByteMarks& marks, Work work) {
  for (std::size_t offset = 0, start = 0; offset < journal_page_bytes;) {
    const std::uint64_t rest = marks[offset / journal_line_bytes] >> offset % journal_line_bytes;
    if ((rest & 1) != 0) {
      offset += std::countr_one(rest);
      if (offset == journal_page_bytes) work(start, offset - start);
      continue;
    }
    if (start < offset) work(start, offset - start);
    start = offset +=
        std::min<std::size_t>(std::countr_zero(rest), journal_line_bytes - offset % journal_line_bytes);
  }
}

[[gnu::noinline]] void save_page(JournalPage& page) {
  const std::lock_guard lock(page.mutex);
  if (page.is_saved.load(std::memory_order_relaxed)) return;
  std::memcpy(page.before.data(), page.bytes.data(), page.bytes.size());
  page.is_saved.store(true, std::memory_order_release);
}

}  // namespace

void DeferredAtomics::replay() const {
  const Update* next = updates_.data();
  for (const auto& [how, count] : runs_) {
    how({next, count});
    next += count;
  }
}

JournalBuffer& Transaction::buffer_at(Address address) {
  const std::lock_guard lock(mutex_);
  const Allocation* allocation = memory_.find(address);
  if (allocation == nullptr || allocation->freed || !allocation->holds(address)) throw NeedsOrder{};
  const auto [entry, is_new] = buffers_.try_emplace(allocation->address);
  JournalBuffer& buffer = entry->second;
  if (is_new) {
    buffer.window = memory_.window(address);
    buffer.serial = allocation->serial;
    buffer.is_watched = host_may_look_ && !Memory::is_device_address(address);
    if (rewritten_.contains(buffer.serial)) buffer.use = BufferUsage::marked;
  }
  return buffer;
}

void Transaction::note_rewritten(const JournalBuffer& buffer) {
  const std::lock_guard lock(mutex_);
  rewritten_.insert(buffer.serial);
}

bool Transaction::start_marking_rewritten() {
  bool has_learnt = false;
  for (auto& [address, buffer] : buffers_) {
    if (rewritten_.contains(buffer.serial))
      has_learnt |= buffer.use.exchange(BufferUsage::marked) != BufferUsage::marked;
  }
  return has_learnt;
}

void Journal::start(Transaction& transaction) {
  transaction_ = &transaction;
  views_.clear();
}

BufferView& Journal::view_at(Address address) {
  const auto next = views_.upper_bound(address);
  if (next != views_.end() && next->second.buffer->window.address <= address) return next->second;
  JournalBuffer& buffer = transaction_->buffer_at(address);
  return views_[buffer.window.address + buffer.window.size] = {&buffer};
}

bool Journal::settle_use(BufferView& view, Deed deed) {
  if (view.use == BufferUsage::marked) return true;
  JournalBuffer& buffer = *view.buffer;
  BufferUsage unknown = BufferUsage::unknown;
  buffer.use.compare_exchange_strong(unknown,
                                     deed == Deed::read ? BufferUsage::only_read : BufferUsage::marked);
  if (buffer.use == BufferUsage::only_read) {
    view.use = BufferUsage::only_read;
    if (deed == Deed::read) return false;
    transaction_->note_rewritten(buffer);
    throw NeedsOrder{};
  }
  if (buffer.is_watched) throw NeedsOrder{};
  const std::size_t pages = aligned_up(buffer.window.size, journal_page_bytes) / journal_page_bytes;
  std::call_once(buffer.has_pages, [&] { buffer.pages = std::vector<std::atomic<JournalPage*>>(pages); });
  view.own_pages.resize(pages);
  view.use = BufferUsage::marked;
  return true;
}

JournalPage& Journal::shared_page(JournalBuffer& buffer, std::size_t number) {
  std::atomic<JournalPage*>& entry = buffer.pages[number];
  JournalPage* found = entry.load(std::memory_order_acquire);
  if (found != nullptr) return *found;
  if (entries_.size() == pages_.size()) pages_.emplace_back();
  JournalPage& page = pages_[entries_.size()];
  const std::size_t offset = number * journal_page_bytes;
  page.is_saved.store(false, std::memory_order_relaxed);
  page.address = buffer.window.address + offset;
  page.bytes = {buffer.window.bytes + offset, std::min(journal_page_bytes, buffer.window.size - offset)};
  page.reached = page.reached_twice = page.written = page.updated = {};
  if (!entry.compare_exchange_strong(found, &page)) return *found;
  entries_.push_back(&entry);
  return page;
}

[[gnu::noinline]] Journal::OwnPage& Journal::open_page(BufferView& view, std::size_t number) {
  JournalPage& shared = shared_page(*view.buffer, number);
  if (own_count_ == own_pages_.size()) own_pages_.emplace_back();
  view.own_pages[number] = ++own_count_;
  return own_pages_[own_count_ - 1] = {&shared, &view.own_pages[number]};
}

inline void Journal::mark_line(BufferView& view, std::size_t offset, std::uint64_t marks, Deed deed) {
  const std::size_t number = offset / journal_page_bytes, line = line_in_page(offset);
  const std::uint32_t index = view.own_pages[number];
  OwnPage& page = index != 0 ? own_pages_[index - 1] : open_page(view, number);
  (deed == Deed::deferred_update ? page.updated : page.reached)[line] |= marks;
  if (deed == Deed::read) return;
  if (page.written[line] == 0 && !page.shared->is_saved.load(std::memory_order_acquire))
    save_page(*page.shared);
  page.written[line] |= marks;
}

void Journal::mark(BufferView& view, Address address, std::size_t size, Deed deed) {
  for (std::size_t offset = address - view.buffer->window.address, end = offset + size; offset < end;) {
    const std::size_t count = std::min(end - offset, journal_line_bytes - offset % journal_line_bytes);
    mark_line(view, offset, marks_of(offset, count), deed);
    offset += count;
  }
}

void Journal::mark_lanes(BufferView& view, Address first, std::span<const std::int64_t, warp_size> distances,
                         Lanes lanes, std::size_t size, Deed deed) {
  const std::size_t start = first - view.buffer->window.address;
  // Aligned lanes stay within a line, unless the buffer itself is askew.
  if ((start & (size - 1)) != 0) [[unlikely]] {
    for (const unsigned lane : each_lane(lanes)) mark(view, first + distances[lane], size, deed);
    return;
  }
  std::size_t line = start;
  std::uint64_t marks = 0;
  for (const unsigned lane : each_lane(lanes)) {
    const std::size_t offset = start + distances[lane];
    if ((offset ^ line) >= journal_line_bytes)
      mark_line(view, std::exchange(line, offset), std::exchange(marks, 0), deed);
    marks |= marks_of(offset, size);
  }
  mark_line(view, line, marks, deed);
}

void Journal::note(Address address, std::size_t size, Deed deed) {
  BufferView& view = view_at(address);
  const Memory::Window& window = view.buffer->window;
  if (size > window.address + window.size - address) throw NeedsOrder{};
  if (needs_marks(view, deed)) mark(view, address, size, deed);
}

bool Journal::has_written(Address address, std::size_t size) {
  const BufferView& view = view_at(address);
  const std::size_t offset = address - view.buffer->window.address;
  const std::uint32_t index = view.own_pages.empty() ? 0 : view.own_pages[offset / journal_page_bytes];
  return index != 0 && (marks_of(offset, size) & ~own_pages_[index - 1].written[line_in_page(offset)]) == 0;
}

bool Journal::publish() {
  std::uint64_t conflicts = 0;
  for (OwnPage& own : std::span(own_pages_).first(own_count_)) {
    JournalPage& page = *own.shared;
    const std::lock_guard lock(page.mutex);
#pragma GCC ivdep
    for (std::size_t line = 0; line < own.reached.size(); ++line) {
      page.reached_twice[line] |= page.reached[line] & own.reached[line] & ~own.published[line];
      page.reached[line] |= own.published[line] = own.reached[line];
      page.written[line] |= own.written[line];
      page.updated[line] |= own.updated[line];
      conflicts |=
          (page.reached_twice[line] & page.written[line]) | (page.reached[line] & page.updated[line]);
    }
  }
  return conflicts == 0;
}

bool Journal::close_blocks() {
  const bool is_apart = publish();
  for (; own_count_ > 0; --own_count_) *own_pages_[own_count_ - 1].entry = 0;
  return is_apart;
}

void Journal::undo() {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const JournalPage& page = pages_[i];
    for_each_marked_run(page.written, [&](std::size_t offset, std::size_t size) {
      std::memcpy(&page.bytes[offset], &page.before[offset], size);
    });
  }
}

void Journal::report_stores(Observer& observer) const {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const JournalPage& page = pages_[i];
    for_each_marked_run(page.written, [&](std::size_t offset, std::size_t size) {
      observer.stored_before_deputies(page.address + offset, size);
    });
  }
}

void Journal::forget_pages() {
  for (std::atomic<JournalPage*>* entry : entries_) entry->store(nullptr, std::memory_order_relaxed);
  entries_.clear();
}

void Journal::trim() {
  constexpr std::size_t kept_pages = 4096;
  views_.clear();
  while (pages_.size() > kept_pages) pages_.pop_back();
  if (own_pages_.size() > kept_pages) own_pages_ = std::vector<OwnPage>();
}

}  // namespace cugrade::emulator
