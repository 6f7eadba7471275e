#include "checkers/history.hpp"

#include <bit>
#include <cstring>
#include <utility>

namespace cugrade::emulator {

[[gnu::noinline]] History::Page& History::find_page(Address number) {
  const auto [entry, is_new] = pages_.try_emplace(number);
  if (is_new) page_memory_ += sizeof(*entry) + 4 * sizeof(void*);
  return entry->second;
}

History::Page& History::page_at(Address address, std::uint32_t access_size) {
  const Address number = address / page_bytes;
  // Allocations start at large powers of two, so the upper bits must count.
  auto& [recent_number, page] = recent_pages_[(number ^ number >> 6 ^ number >> 12) % recent_pages_.size()];
  if (page == nullptr || recent_number != number) page = &find_page(recent_number = number);
  if (access_size < (1U << page->shift)) narrow(*page, std::countr_zero(access_size));
  return *page;
}

[[gnu::noinline]] void History::add_plane(Page& page, unsigned plane) {
  if (!spare_planes_.empty()) {
    page.planes[plane] = std::move(spare_planes_.back());
    spare_planes_.pop_back();
  }
  std::vector<Cell>& cells = page.planes[plane];
  cells.resize(page_bytes >> page.shift);
  std::memset(cells.data(), 0, cells.size() * sizeof(Cell));
  page_memory_ += cells.size() * sizeof(Cell);
}

[[gnu::noinline]] void History::narrow(Page& page, unsigned shift) {
  for (std::vector<Cell>& cells : page.planes) {
    if (cells.empty()) continue;
    std::vector<Cell> finer(page_bytes >> shift);
    for (std::size_t i = 0; i < finer.size(); ++i) finer[i] = cells[i >> (page.shift - shift)];
    page_memory_ += (finer.size() - cells.size()) * sizeof(Cell);
    cells = std::move(finer);
  }
  page.shift = shift;
}

void History::forget() {
  floor_ = next_cell();
  visits_.clear();
}

void History::start_afresh() {
  floor_ = cells_per_visit;
  visits_.clear();
  if (pages_.empty()) return;
  for (auto& [number, page] : std::exchange(pages_, {})) {
    for (std::vector<Cell>& cells : page.planes) {
      if (cells.size() == page_bytes / sizeof(std::uint32_t)) spare_planes_.push_back(std::move(cells));
    }
  }
  recent_pages_ = {};
  page_memory_ = 0;
}

bool History::forget_if_over(std::size_t bytes) {
  constexpr Cell last_safe_cell = 0xff00'0000;
  if (page_memory_ + visits_.size() * sizeof(Visit) <= bytes && next_cell() < last_safe_cell) return false;
  free_all();
  return true;
}

[[gnu::noinline]] void History::free_all() { *this = History(); }

}  // namespace cugrade::emulator
