#pragma once

// Who has reached each piece of some memory lately.
//
// A cell is 32 bits: the number of a Visit, and a lane. Numbers only grow, so forgetting everything is
// raising the floor below which a cell is empty. Cells come in pages, a word of memory each until the page
// meets a narrower access, and a page has only the planes that were ever used: memory that is only read has
// no writers.

#include <array>
#include <deque>
#include <unordered_map>
#include <vector>

#include "checkers/thread_order.hpp"

namespace cugrade::emulator {

class History {
 public:
  using Cell = std::uint32_t;

  /// Each has two planes. Two threads that are unordered with each other are enough to show that a third
  /// races.
  enum Party : std::uint8_t { writers = 0, readers = 2, atomics = 4 };

  static constexpr Address page_bytes = 4096;
  /// The store left the value as it was.
  static constexpr Cell silent = warp_size;

  struct Page {
    /// A cell covers 2 to this power bytes.
    unsigned shift = 2;
    std::array<std::vector<Cell>, 6> planes;
  };

  /// The visit's cell for lane 0.
  Cell add(const Visit& visit) {
    run_start_ = start_of_run(visit);
    visits_.push_back(visit);
    return next_cell() - cells_per_visit;
  }
  /// From this cell on, all are of the visit's warp.
  Cell start_of_run(const Visit& visit) const {
    const bool goes_on =
        !visits_.empty() && visits_.back().block == visit.block && visits_.back().warp == visit.warp;
    return goes_on ? run_start_ : next_cell();
  }
  Cell next_cell() const { return floor_ + visits_.size() * cells_per_visit; }
  const Visit& visit_of(Cell cell) const { return visits_[(cell - floor_) / cells_per_visit]; }
  void note_polled(Cell cell) {
    Role& role = visits_[(cell - floor_) / cells_per_visit].role;
    if (role == Role::possible_flag) role = Role::flag_write;
  }
  static unsigned lane_of(Cell cell) { return cell % warp_size; }

  /// Its cells are no wider than `access_size`.
  Page& page_at(Address address, std::uint32_t access_size);

  /// 0 if it is empty.
  Cell get(const Page& page, unsigned plane, std::size_t index) const {
    const std::vector<Cell>& cells = page.planes[plane];
    return cells.empty() || cells[index] < floor_ ? 0 : cells[index];
  }
  void set(Page& page, unsigned plane, std::size_t index, Cell cell) { cells_of(page, plane)[index] = cell; }
  /// Those below `floor()` are empty.
  Cell* cells_of(Page& page, unsigned plane) {
    if (page.planes[plane].empty()) add_plane(page, plane);
    return page.planes[plane].data();
  }
  /// The same, without making the plane.
  static const Cell* cells_to_read(const Page& page, unsigned plane) {
    static constinit std::array<Cell, page_bytes> no_cells{};
    return page.planes[plane].empty() ? no_cells.data() : page.planes[plane].data();
  }
  Cell floor() const { return floor_; }

  void forget();
  /// Also gives up its pages, so that what it has seen has no bearing on when it is next over a limit.
  void start_afresh();
  /// Forgets, and frees the pages, if it holds more than `bytes` or its numbers are running out.
  bool forget_if_over(std::size_t bytes);

 private:
  static constexpr Cell cells_per_visit = 2 * warp_size;

  Page& find_page(Address number);
  void free_all();
  void add_plane(Page& page, unsigned plane);
  void narrow(Page& page, unsigned shift);

  Cell floor_ = cells_per_visit;
  Cell run_start_ = 0;
  std::deque<Visit> visits_;
  std::unordered_map<Address, Page> pages_;
  std::array<std::pair<Address, Page*>, 64> recent_pages_{};
  std::size_t page_memory_ = 0;
  std::vector<std::vector<Cell>> spare_planes_;
};

}  // namespace cugrade::emulator
