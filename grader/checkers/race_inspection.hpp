#pragma once

// The race checker's inner loops. Only races.cpp includes this, so that they are inlined there.

#include <algorithm>
#include <cstring>

#include "checkers/races.hpp"
#include "emulator/execute/access.hpp"
#include "emulator/execute/lanewise.hpp"

namespace cugrade::emulator {

/// 0 for one thread, 1 within a warp, 2 within a block, 3 between blocks.
inline int distance_between(const Visit& one, unsigned one_lane, const Visit& other, unsigned other_lane) {
  return one.block != other.block ? 3 : one.warp != other.warp ? 2 : one_lane != other_lane ? 1 : 0;
}

/// A bit for each of so many places, from the lowest, where `holds(place)`.
template <class Test>
inline Lanes bits_where(unsigned count, Test holds) {
  Lanes bits = 0;
  for (unsigned place = 0; place < count; ++place) bits |= lane_bits<u32>[place] & -Lanes{holds(place)};
  return bits;
}

/// The lanes whose store would leave memory as it is.
inline Lanes silent_lanes(const MemoryAccess& access, Stretches stretches, Lanes lanes) {
  Address start = 0;
  std::span<std::byte> memory;
  const auto old_bytes = [&](unsigned lane) {
    const Address address = access.addresses[lane];
    if (address - start >= memory.size()) [[unlikely]]
      memory = reach(*access.actor.state, access.space, start = address, lane);
    return memory.subspan(address - start);
  };
  const auto lanes_where = [&](auto is_same) {
    Lanes silent = 0;
    for (const unsigned lane : each_lane(lanes))
      silent |= Lanes{is_same(old_bytes(lane).data(), lane)} << lane;
    return silent;
  };
  if (access.size == 4 && access.elements == 1) {
    const auto* words = static_cast<const std::uint32_t*>(access.rows[0]);
    Lanes silent = 0;
    stretches.for_each(lanes, [&](unsigned first, unsigned count) {
      for (unsigned lane = first, part = 0; lane < first + count; lane += part) {
        const std::span<std::byte> old = old_bytes(lane);
        const auto* old_words = reinterpret_cast<const std::uint32_t*>(old.data());
        part = std::min<std::size_t>(first + count - lane, old.size() / 4);
        silent |= bits_where(part, [&](std::size_t i) { return old_words[i] == words[lane + i]; }) << lane;
      }
    });
    return silent;
  }
  const std::uint32_t element_size = access.size / access.elements;
  const std::uint32_t stride = std::max<std::uint32_t>(element_size, 4);
  return lanes_where([&](const std::byte* old, unsigned lane) {
    for (unsigned element = 0; element < access.elements; ++element, old += element_size) {
      const std::byte* value = static_cast<const std::byte*>(access.rows[element]) + lane * stride;
      if (std::memcmp(old, value, element_size) != 0) return false;
    }
    return true;
  });
}

/// Compares one warp's access with a history, cell by cell, and enters it there.
class RaceChecker::Inspection {
 public:
  using Cell = History::Cell;

  /// Cells below `first_own_cell` are other blocks'. `access` is needed only for a store.
  Inspection(RaceChecker& checker, History& history, Space space, const Visit& visit,
             const MemoryAccess* access, Cell first_own_cell)
      : checker_(checker),
        history_(history),
        space_(space),
        visit_(visit),
        access_(access),
        acquired_(checker.order_.last_acquired(visit)),
        first_own_cell_(acquired_ == 0 ? first_own_cell : 0) {}

  void run(Lanes lanes, const Address* addresses, std::uint32_t size, Stretches stretches) {
    if (visit_.role == Role::read) {
      if (const Lanes rest = enter_unshared<History::readers>(lanes, addresses, size, stretches))
        each_cell(rest, addresses, size, [this] { read(); });
      return;
    }
    if (visit_.role == Role::flag_read || visit_.role == Role::atomic) {
      return each_cell(lanes, addresses, size, [this] { synchronise(); });
    }
    silent_lanes_ = silent_lanes(*access_, stretches, lanes);
    if (const Lanes rest = enter_unshared<History::writers>(lanes, addresses, size, stretches))
      each_cell(rest, addresses, size, [this] { write(); });
  }

  /// After a store's run.
  bool has_changed_memory(Lanes lanes) const { return silent_lanes_ != lanes; }

  /// Checks a copy as a write, and enters nothing. Returns the lanes that will change nothing.
  Lanes start_copy(Lanes lanes) {
    silent_lanes_ = silent_lanes(*access_, {}, lanes);
    each_cell(lanes, access_->addresses, access_->size, [this] {
      const Cell writer = at(History::writers);
      if (!is_unordered(writer)) return check_against_others();
      if (!is_silent()) conflict_with(writer, false);
    });
    return silent_lanes_;
  }

  /// Its readers have been judged, at its start or while it was in flight.
  void land_copy(Lanes lanes) {
    silent_lanes_ = silent_lanes(*access_, {}, lanes);
    each_cell(lanes, access_->addresses, access_->size, [this] {
      if (const Cell first = at(History::writers); first == 0 || replaces_writers(first)) enter_as_writer();
    });
  }

 private:
  /// The usual case, in a tight loop: a word that nobody has reached or, for a read, that only blocks which
  /// have ended have read. Returns the other lanes.
  template <History::Party party>
  Lanes enter_unshared(Lanes lanes, const Address* addresses, std::uint32_t size, Stretches stretches) {
    constexpr History::Party opposed = party == History::readers ? History::writers : History::readers;
    const Cell floor = history_.floor();
    const Cell least_live = std::max(floor, party == History::readers ? first_own_cell_ : 0);
    Address start = ~Address{0} << 62;
    Cell* own = nullptr;
    const Cell* rivals = nullptr;
    unsigned shift = 0;
    Lanes others = 0;
    stretches.for_each(lanes, [&](unsigned lane, unsigned count) {
      if (addresses[lane] - start >= History::page_bytes) {
        start = addresses[lane] / History::page_bytes * History::page_bytes;
        History::Page& page = history_.page_at(start, size);
        const bool is_plain = size == 1U << page.shift && page.planes[History::atomics].empty();
        own = is_plain ? history_.cells_of(page, party) : nullptr;
        rivals = page.planes[opposed].empty() ? nullptr : page.planes[opposed].data();
        shift = page.shift;
      }
      const std::size_t offset = addresses[lane] - start, index = offset >> shift;
      const bool fits = own != nullptr && offset + std::size_t{count} * size <= History::page_bytes;
      const Cell newest = fits ? highest_of(own + index, count) : 0;
      if (!fits || newest >= least_live ||
          (rivals != nullptr && highest_of(rivals + index, count) >= floor)) {
        others |= all_lanes >> (warp_size - count) << lane;
      } else if (newest < floor || lowest_of(own + index, count) < floor) {
        enter_where_empty(own + index, lane, count);
      }
    });
    return others;
  }

  static Cell highest_of(const Cell* cells, unsigned count) {
    Cell highest = 0;
    for (unsigned i = 0; i < count; ++i) highest = std::max(highest, cells[i]);
    return highest;
  }
  static Cell lowest_of(const Cell* cells, unsigned count) {
    Cell lowest = ~Cell{0};
    for (unsigned i = 0; i < count; ++i) lowest = std::min(lowest, cells[i]);
    return lowest;
  }

  void enter_where_empty(Cell* cells, unsigned first_lane, unsigned count) {
    const Cell floor = history_.floor(), first = first_own() + first_lane;
    const Lanes silent = silent_lanes_ >> first_lane;
#pragma GCC ivdep
    for (unsigned i = 0; i < count; ++i) {
      const Cell entered = (first + i) | (History::silent & -Cell{has_lane<u32>(silent, i)});
      cells[i] = cells[i] < floor ? entered : cells[i];
    }
  }

  template <class Work>
  [[gnu::noinline, gnu::flatten]] void each_cell(Lanes lanes, const Address* addresses, std::uint32_t size,
                                                 Work work) {
    page_start_ = ~Address{0} << 62;
    for (const unsigned lane : each_lane(lanes)) {
      const Address address = addresses[lane];
      if (address - page_start_ >= History::page_bytes) {
        page_ = &history_.page_at(address, size);
        page_start_ = address / History::page_bytes * History::page_bytes;
      }
      lane_ = lane;
      index_ = (address - page_start_) >> page_->shift;
      for (const std::size_t end = index_ + (size >> page_->shift); index_ < end; ++index_) work();
    }
  }

  Cell at(unsigned plane) const { return history_.get(*page_, plane, index_); }

  Cell first_own() {
    if (own_ == 0) own_ = history_.add(visit_);
    return own_;
  }
  Cell own_cell() { return first_own() + lane_; }

  bool is_unordered(Cell cell) const {
    return cell != 0 &&
           !checker_.order_.is_before(history_.visit_of(cell), History::lane_of(cell), visit_, lane_);
  }
  Role role_in(Cell cell) const { return history_.visit_of(cell).role; }
  int distance_to(Cell cell) const {
    return distance_between(history_.visit_of(cell), History::lane_of(cell), visit_, lane_);
  }
  int distance_of(Cell one, Cell other) const {
    return distance_between(history_.visit_of(one), History::lane_of(one), history_.visit_of(other),
                            History::lane_of(other));
  }

  [[gnu::noinline]] void conflict_with(Cell cell, bool is_silent) {
    const Visit& earlier = history_.visit_of(cell);
    checker_.judge_.add({space_, page_start_ + (index_ << page_->shift), earlier, History::lane_of(cell),
                         visit_, lane_, is_silent, acquired_ > earlier.time});
  }

  void check_party(History::Party party, bool is_silent) {
    for (const Cell cell : {at(party), at(party + 1)}) {
      if (is_unordered(cell)) conflict_with(cell, is_silent);
    }
  }

  /// Of several threads that stored one value, the reader may be any, unless it is farther off than all of
  /// them.
  void check_writers(Cell first) {
    if (!is_unordered(first)) return;
    const Cell second = at(History::writers + 1);
    if (second != 0 && (distance_to(first) <= distance_of(first, second) || !is_unordered(second))) return;
    conflict_with(first, visit_.role != Role::atomic && (first & History::silent) != 0);
  }

  /// Keeps two members that are unordered and as far apart as can be.
  void join(History::Party party) {
    const Cell first = at(party);
    if (first == 0) return history_.set(*page_, party, index_, own_cell());
    // A member from a block that has ended will race with every writer to come.
    if (first >= first_own_cell_) join_others(party, first);
  }

  void join_others(History::Party party, Cell first) {
    if (!is_unordered(first)) return history_.set(*page_, party, index_, own_cell());
    const Cell second = at(party + 1);
    if (!is_unordered(second) || distance_to(first) > distance_of(first, second)) {
      history_.set(*page_, party + 1, index_, own_cell());
    }
  }

  void read() {
    if (const Cell writer = at(History::writers)) check_writers(writer);
    if (at(History::atomics) != 0) check_party(History::atomics, false);
    join(History::readers);
  }

  void synchronise() {
    if (const Cell writer = at(History::writers); writer != 0 && writes_data(role_in(writer))) {
      role_in(writer) == Role::possible_flag&& checker_.may_poll(visit_) ? poll() : check_writers(writer);
    }
    if (visit_.role == Role::flag_read) return;
    if (at(History::readers) != 0) check_party(History::readers, false);
    if (checker_.has_block_atomics_) [[unlikely]]
      check_scopes();
    join(History::atomics);
  }

  void poll() {
    for (const Cell cell : {at(History::writers), at(History::writers + 1)}) {
      if (is_unordered(cell)) history_.note_polled(cell);
    }
  }

  /// An atomic with the scope of a block is no atomic to other blocks.
  void check_scopes() {
    const auto is_narrow = [](const Visit& visit) { return visit.code->access.scope == Scope::block; };
    for (const Cell cell : {at(History::atomics), at(History::atomics + 1)}) {
      if (!is_unordered(cell)) continue;
      const Visit& other = history_.visit_of(cell);
      if (other.block != visit_.block && (is_narrow(other) || is_narrow(visit_))) conflict_with(cell, false);
    }
  }

  bool is_silent() const { return (silent_lanes_ & lane_bit(lane_)) != 0; }

  bool stores_same_as(Cell cell) const {
    if (own_ == 0 || cell - own_ >= 2 * warp_size) return is_silent();
    // Another lane of this very store: memory does not show its value yet.
    for (unsigned element = 0; element < access_->elements; ++element) {
      if (access_->stored(lane_, element) != access_->stored(History::lane_of(cell), element)) return false;
    }
    return true;
  }

  /// False if this lane only repeats what another thread stores.
  bool replaces_writers(Cell first) {
    const Cell second = at(History::writers + 1);
    const Cell rival = is_unordered(first) ? first : is_unordered(second) ? second : 0;
    if (rival != 0 && stores_same_as(first)) {
      if (second == 0 || distance_to(first) > distance_of(first, second)) {
        history_.set(*page_, History::writers + 1, index_, own_cell());
      }
      return false;
    }
    // Atomic stores may overtake each other. Volatile ones that differ are a lost update all the same.
    const bool is_atomic = visit_.code->access.ordering > Ordering::is_volatile;
    if (rival != 0 && !(is_atomic && role_in(rival) != Role::write)) conflict_with(rival, false);
    if (second != 0) history_.set(*page_, History::writers + 1, index_, 0);
    return true;
  }

  void check_against_others() {
    if (at(History::readers) != 0) check_party(History::readers, is_silent());
    if (!writes_data(visit_.role) || at(History::atomics) == 0) return;
    if (visit_.role == Role::write) return check_party(History::atomics, false);
    for (const Cell cell : {at(History::atomics), at(History::atomics + 1)}) {
      if (is_unordered(cell) && !checker_.may_poll(history_.visit_of(cell))) conflict_with(cell, is_silent());
    }
  }

  void enter_as_writer() {
    history_.set(*page_, History::writers, index_, own_cell() | (is_silent() ? History::silent : 0));
  }

  void write() {
    if (const Cell first = at(History::writers); first != 0 && !replaces_writers(first)) return;
    check_against_others();
    enter_as_writer();
  }

  RaceChecker& checker_;
  History& history_;
  const Space space_;
  const Visit& visit_;
  const MemoryAccess* access_;
  const Moment acquired_;
  const Cell first_own_cell_;
  Lanes silent_lanes_ = 0;
  /// The visit enters the history only once a cell needs it.
  Cell own_ = 0;

  History::Page* page_ = nullptr;
  Address page_start_ = 0;
  std::size_t index_ = 0;
  unsigned lane_ = 0;
};

}  // namespace cugrade::emulator
