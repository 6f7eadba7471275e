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
  Lanes silent = 0;
  if (access.size == 4 && access.elements == 1) {
    const auto* words = static_cast<const std::uint32_t*>(access.rows[0]);
    stretches.for_each(lanes, [&](unsigned first, unsigned count) {
      for (unsigned lane = first, part = 0; lane < first + count; lane += part) {
        const std::span<std::byte> old = old_bytes(lane);
        const auto* old_words = reinterpret_cast<const std::uint32_t*>(old.data());
        part = std::min<std::size_t>(first + count - lane, old.size() / 4);
        const auto is_same = [&](std::size_t i) { return old_words[i] == words[lane + i]; };
        silent |= (part == 1 ? is_same(0) : lanes_where(is_same, part)) << lane;
      }
    });
    return silent;
  }
  const auto compare = [&]<class Element>(Element) {
    for (const unsigned lane : each_lane(lanes)) {
      const auto* old = reinterpret_cast<const Element*>(old_bytes(lane).data());
      bool is_same = true;
      for (unsigned i = 0; i < access.elements; ++i)
        is_same &= old[i] == static_cast<Element>(static_cast<const Stored<Element>*>(access.rows[i])[lane]);
      silent |= Lanes{is_same} << lane;
    }
    return silent;
  };
  const std::uint32_t bytes = access.size / access.elements;
  return bytes == 1   ? compare(u8{})
         : bytes == 2 ? compare(u16{})
         : bytes == 4 ? compare(u32{})
                      : compare(u64{});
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
  /// The planes of one page, as a plain access needs them.
  struct Planes {
    Address start = ~Address{0} << 62;
    unsigned shift = 0;
    /// Null if atomics have reached the page.
    Cell* own = nullptr;
    const Cell* opposed = nullptr;
    const Cell* second_writers = nullptr;
    const Cell* second_readers = nullptr;
  };

  Planes planes_at(Address address, std::uint32_t size, History::Party party) {
    using enum History::Party;
    History::Page& page = history_.page_at(address, size);
    return {address / History::page_bytes * History::page_bytes,
            page.shift,
            page.planes[atomics].empty() ? history_.cells_of(page, party) : nullptr,
            History::cells_to_read(page, party == readers ? writers : readers),
            History::cells_to_read(page, writers + 1),
            History::cells_to_read(page, readers + 1)};
  }

  /// The usual case, in a tight loop: memory that no other thread has reached or, for a read, that only
  /// blocks which have ended have read. Returns the other lanes.
  template <History::Party party>
  Lanes enter_unshared(Lanes lanes, const Address* addresses, std::uint32_t size, Stretches stretches) {
    Cell run_start = history_.start_of_run(visit_);
    Planes planes;
    Lanes others = 0;
    stretches.for_each(lanes, [&](unsigned lane, unsigned count) {
      if (addresses[lane] - planes.start >= History::page_bytes)
        planes = planes_at(addresses[lane], size, party);
      const std::size_t offset = addresses[lane] - planes.start, index = offset >> planes.shift;
      const unsigned spread = std::countr_zero(size) - planes.shift, cells = count << spread;
      if (planes.own != nullptr && offset + std::size_t{count} * size <= History::page_bytes &&
          (cells == 1 ? enter_stretch<party>(planes, index, lane, 1, 0, run_start)
                      : enter_stretch<party>(planes, index, lane, cells, spread, run_start))) {
        return;
      }
      others |= all_lanes >> (warp_size - count) << lane;
      // These lanes are yet to meet what later ones would replace.
      run_start = ~Cell{0};
    });
    return others;
  }

  /// A lane has 2 to the power `spread` of the cells. False, with nothing entered, if another thread matters.
  template <History::Party party>
  bool enter_stretch(const Planes& planes, std::size_t index, unsigned first_lane, unsigned count,
                     unsigned spread, Cell run_start) {
    const Cell floor = history_.floor(), first_live = first_own_cell_;
    Cell* const own = planes.own + index;
    const Cell *const opposed = planes.opposed + index, *const second_writers = planes.second_writers + index,
                      *const second_readers = planes.second_readers + index;
    const auto is_foreign = [=](const Cell* cells, unsigned i) -> Cell {
      return (cells[i] >= floor) &
             ((cells[i] < run_start) | (History::lane_of(cells[i]) != first_lane + (i >> spread)));
    };
    Cell is_shared = 0, is_all_taken = 1;
    for (unsigned i = 0; i < count; ++i) {
      is_all_taken &= is_foreign(own, i);
      is_shared |= is_foreign(opposed, i) |
                   (party == History::readers
                        ? is_foreign(own, i) & (own[i] >= first_live)
                        : is_foreign(own, i) | (second_writers[i] >= floor) | is_foreign(second_readers, i));
    }
    if (is_shared != 0 || is_all_taken != 0) return is_shared == 0;
    const Cell first = first_own();
    const Lanes silent = silent_lanes_;
#pragma GCC ivdep
    for (unsigned i = 0; i < count; ++i) {
      const unsigned lane = first_lane + (i >> spread);
      const Cell entered = (first + lane) | (silent >> lane & 1) * History::silent;
      own[i] = party == History::readers && is_foreign(own, i) != 0 ? own[i] : entered;
    }
    return true;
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
