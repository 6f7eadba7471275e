#include "checkers/history.hpp"

#include <bit>

namespace cugrade::emulator {

History::Page& History::page_at(Address address, std::uint32_t access_size) {
  const Address number = address / page_bytes;
  // Allocations start at large powers of two, so the upper bits must count.
  auto& [recent_number, page] = recent_pages_[(number ^ number >> 6 ^ number >> 12) % recent_pages_.size()];
  if (page == nullptr || recent_number != number) {
    const auto [entry, is_new] = pages_.try_emplace(number);
    if (is_new) page_memory_ += sizeof(*entry) + 4 * sizeof(void*);
    recent_number = number;
    page = &entry->second;
  }
  if (access_size < (1U << page->shift)) narrow(*page, std::countr_zero(access_size));
  return *page;
}

void History::add_plane(Page& page, unsigned plane) {
  page.planes[plane].resize(page_bytes >> page.shift);
  page_memory_ += page.planes[plane].size() * sizeof(Cell);
}

void History::narrow(Page& page, unsigned shift) {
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

bool History::forget_if_over(std::size_t bytes) {
  constexpr Cell last_safe_cell = 0xff00'0000;
  if (page_memory_ + visits_.size() * sizeof(Visit) <= bytes && next_cell() < last_safe_cell) return false;
  *this = History();
  return true;
}

}  // namespace cugrade::emulator
