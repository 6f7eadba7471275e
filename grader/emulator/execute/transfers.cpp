// Plain loads and stores.
//
// An access is regular if all of it is aligned and lies in the first lane's region. Its shape then says how
// to move the bytes. Most accesses are regular, have the shape that they had before, and concern neither an
// observer nor a journal, so a handler tries that first, in few steps, and leaves the rest to a careful one.

#include <algorithm>

#include "emulator/execute/access.hpp"
#include "emulator/execute/lanewise.hpp"
#include "emulator/parallel/journal.hpp"

namespace cugrade::emulator {
namespace {

/// For lanes that reach different regions, or none. It goes byte by byte, as one access can run into padding.
[[gnu::noinline]] void transfer_slowly(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const AccessForm& form = instruction.access;
  const bool is_store = instruction.result_count == 0;
  const Addresses addresses = addresses_of(warp, instruction);
  const unsigned stride = std::max<unsigned>(form.element_size, 4);
  if (warp.run->launch.may_give_up) warp.run->extra_cost += std::uint64_t{4} * std::popcount(lanes);
  for (const unsigned lane : each_lane(lanes)) {
    require_legal(warp, instruction, form, is_store ? AccessKind::store : AccessKind::load, addresses[lane],
                  lane);
    std::span<std::byte> memory;
    for (unsigned element = 0; element < form.elements; ++element) {
      std::byte* value = warp.row<std::byte>(instruction.slots[element + is_store]) + lane * stride;
      for (unsigned i = 0; i < form.element_size; ++i, memory = memory.subspan(1)) {
        if (memory.empty())
          memory = reach(warp, form.space, addresses[lane] + element * form.element_size + i, lane);
        (is_store ? memory[0] : value[i]) = is_store ? value[i] : memory[0];
      }
      if (!is_store) std::memset(value + form.element_size, 0, stride - form.element_size);
    }
  }
}

bool is_unknown_to_the_journal(const Instruction& instruction, const BufferView* view) {
  return view == nullptr || (instruction.result_count != 0 && instruction.access.ordering == Ordering::weak &&
                             view->is_only_read());
}

[[gnu::noinline]] void mark_in_journal(Warp& warp, const Instruction& instruction, Lanes lanes,
                                       BufferView& view, Address first) {
  const AccessForm& form = instruction.access;
  // The host may be waiting for this, or it for the host.
  if (form.ordering != Ordering::weak && !Memory::is_device_address(first)) throw NeedsOrder{};
  Journal& journal = *warp.run->journal;
  const auto deed = instruction.result_count == 0 ? Journal::Deed::write : Journal::Deed::read;
  if (!journal.needs_marks(view, deed)) return;
  const AccessShape& shape = warp.run->shapes.of(instruction);
  const Address size = form.size();
  if (shape.layout == Layout::contiguous_halves) {
    const Address piece = half_warp * size, second = shape.distances[half_warp];
    journal.mark(view, first, second == piece ? 2 * piece : piece, deed);
    if (second != piece) journal.mark(view, first + second, piece, deed);
  } else {
    journal.mark_lanes(view, first, shape.distances, lanes, size, deed);
  }
}

/// Moves bytes between rows and the memory of a regular access.
template <class Offset, class Element, bool is_store>
class Mover {
 public:
  using Value = Stored<Element>;

  /// `bytes` are the first lane's.
  Mover(const AccessShape& shape, std::byte* bytes, Lanes lanes)
      : shape_(shape), bytes_(bytes), lanes_(lanes) {}

  void move_scalar(Value* row) const {
    const Layout layout = shape_.layout;
    if (layout == Layout::contiguous_halves) return move_groups<half_warp, 1>({row});
    if (layout == Layout::uniform_halves && !is_store) return broadcast(row, 0);
    if (layout == Layout::contiguous_quads) return move_groups<4, 1>({row});
    if (layout == Layout::contiguous_part) return move_part(row);
    move_each_lane(row, lanes_, [this](unsigned lane) { return at(lane); });
  }

  template <std::size_t elements>
  void move_vector(const std::array<Value*, elements>& rows) const {
    if (shape_.layout == Layout::contiguous_halves) return move_groups<half_warp, elements>(rows);
    const bool is_broadcast = shape_.layout == Layout::uniform_halves && !is_store;
    if (lanes_ == all_lanes && !is_broadcast) return move_through_a_buffer(rows);
    for (unsigned i = 0; i < elements; ++i) {
      is_broadcast ? broadcast(rows[i], i)
                   : move_each_lane(rows[i], lanes_, [this, i](unsigned lane) { return at(lane) + i; });
    }
  }

  /// Where stores collide, a card keeps the lowest lane's value.
  static void move_each_lane(Value* row, Lanes lanes, auto place_of) {
    if (lanes == all_lanes) {
#pragma GCC unroll 32
      for (int lane = warp_size - 1; lane >= 0; --lane) move(row[lane], *place_of(lane));
    } else if constexpr (is_store) {
      for (unsigned lane = 0; lanes != 0; lanes ^= lane_bit(lane)) {
        lane = std::bit_width(lanes) - 1;
        move(row[lane], *place_of(lane));
      }
    } else {
      for (const unsigned lane : each_lane(lanes)) move(row[lane], *place_of(lane));
    }
  }

 private:
  static void move(Value& value, Element& memory) {
    if constexpr (is_store) {
      memory = value;
    } else {
      value = memory;
    }
  }

  Element* at(std::size_t lane) const {
    return reinterpret_cast<Element*>(bytes_ + shape_.distances_as<Offset>()[lane]);
  }

  template <std::size_t count, std::size_t elements>
  static void move_run(std::array<Value*, elements> rows, std::size_t start, Element* place) {
#pragma GCC ivdep
    for (std::size_t lane = 0; lane < count; ++lane) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < elements; ++i) move(rows[i][start + lane], place[lane * elements + i]);
    }
  }

  template <std::size_t width, std::size_t elements>
  void move_groups(const std::array<Value*, elements>& rows) const {
#pragma GCC unroll 8
    for (std::size_t end = warp_size; end > 0; end -= width)
      move_run<width>(rows, end - width, at(end - width));
  }

  void move_part(Value* row) const {
    const Lanes lanes = lanes_;
    Element* const place = reinterpret_cast<Element*>(bytes_) - first_lane(lanes);
#pragma GCC ivdep
    for (std::size_t lane = 0; lane < warp_size; ++lane) {
      if (has_lane<Value>(lanes, lane)) move(row[lane], place[lane]);
    }
  }

  template <std::size_t elements>
  void move_through_a_buffer(const std::array<Value*, elements>& rows) const {
    alignas(64) std::array<Element, warp_size * elements> buffer;
    if (is_store) move_run<warp_size>(rows, 0, buffer.data());
#pragma GCC unroll 8
    for (int lane = warp_size - 1; lane >= 0; --lane) {
      Element *const own = &buffer[lane * elements], *const place = at(lane);
      std::memcpy(is_store ? place : own, is_store ? own : place, elements * sizeof(Element));
    }
    if (!is_store) move_run<warp_size>(rows, 0, buffer.data());
  }

  void broadcast(Value* row, unsigned element) const {
    const Element lower = at(0)[element], upper = at(half_warp)[element];
    if (lanes_ != all_lanes)
      return write_row(row, lanes_, [=](unsigned lane) { return lane < half_warp ? lower : upper; });
    for (std::size_t lane = 0; lane < half_warp; ++lane) row[lane] = lower;
    for (std::size_t lane = half_warp; lane < warp_size; ++lane) row[lane] = upper;
  }

  const AccessShape& shape_;
  std::byte* const bytes_;
  const Lanes lanes_;
};

template <class Offset, class Element, bool is_store>
struct CarefulTransfer {
  using Moves = Mover<Offset, Element, is_store>;
  using Value = Stored<Element>;

  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const AccessForm& form = instruction.access;
    const Offset* row = warp.row<const Offset>(instruction.slots[instruction.result_count]);
    const AccessShape& shape = warp.run->shapes.measured(warp, instruction, lanes, row);
    const Offset first = row[first_lane(lanes)] + instruction.immediate;
    const Region region = region_at(warp, form.space, first, instruction.id);
    const Offset offset = first - region.window.address;
    const bool is_regular = shape.fits(first, offset, region.window.size, form.size()) &&
                            !(is_store && warp.run->would_stray_first(region.window));
    if constexpr (sizeof(Offset) == sizeof(Address)) {
      if (is_regular && !is_unknown_to_the_journal(instruction, region.view))
        mark_in_journal(warp, instruction, lanes, *region.view, first);
      if (is_store && region.window.address == parameter_window) warp.run->require_order();
    }
    if (warp.is_observed && !form.is_parameter)
      report(warp, instruction, lanes, row, is_regular ? shape.number : 0,
             is_regular ? region.view : nullptr);
    if (!is_regular) [[unlikely]]
      return transfer_slowly(warp, instruction, lanes);
    if (region.is_local) return move_local(warp, instruction, lanes, shape, offset);
    if constexpr (sizeof(Offset) == sizeof(Address))
      warp.run->recent_window(instruction.id).prefetch_beyond(region.window.bytes + offset);
    const Moves mover(shape, region.window.bytes + offset, lanes);
    const auto values = [&](unsigned element) { return values_of(warp, instruction, element); };
    if (form.elements == 1) return mover.move_scalar(values(0));
    if (form.elements == 2) return mover.move_vector(std::array{values(0), values(1)});
    if constexpr (4 * sizeof(Element) <= widest_access)
      mover.move_vector(std::array{values(0), values(1), values(2), values(3)});
  }

  static Value* values_of(Warp& warp, const Instruction& instruction, unsigned element) {
    return warp.row<Value>(instruction.slots[element + is_store]);
  }

  static void report(Warp& warp, const Instruction& instruction, Lanes lanes, const Offset* row, u64 shape,
                     const BufferView* view) {
    alignas(64) Addresses addresses;
    const auto displacement = static_cast<Offset>(instruction.immediate);
#pragma GCC ivdep
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = Offset(row[lane] + displacement);
    MemoryAccess access{.kind = is_store ? AccessKind::store : AccessKind::load,
                        .cannot_race = view != nullptr && view->is_only_read(),
                        .shape = shape};
    for (unsigned i = 0; is_store && i < instruction.access.elements; ++i)
      access.rows[i] = values_of(warp, instruction, i);
    report_access(warp, instruction, lanes, addresses, access);
  }

  static void move_local(Warp& warp, const Instruction& instruction, Lanes lanes, const AccessShape& shape,
                         Offset offset) {
    std::byte* const local = warp.local.data();
    const auto* distances = shape.distances_as<Offset>();
    for (unsigned element = 0; element < instruction.access.elements; ++element) {
      const auto place_of = [=](Offset address, unsigned lane) {
        return reinterpret_cast<Element*>(local + local_offset(address, lane)) + element;
      };
      Value* const values = values_of(warp, instruction, element);
      if (shape.distance_bits == 0) {
        Moves::move_each_lane(values, lanes, [start = place_of(offset, 0)](std::size_t lane) {
          return start + lane * (local_piece / sizeof(Element));
        });
      } else {
        Moves::move_each_lane(values, lanes,
                              [=](unsigned lane) { return place_of(offset + distances[lane], lane); });
      }
    }
  }
};

template <class Offset, class Element, bool is_store>
struct Transfer {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    if (!warp.is_observed && instruction.access.elements == 1) [[likely]] {
      AccessShape& shape = warp.run->shapes.of(instruction);
      if (std::byte* bytes = bytes_at_hand(warp, instruction, lanes, shape)) [[likely]] {
        if constexpr (sizeof(Offset) == sizeof(Address))
          warp.run->recent_window(instruction.id).prefetch_beyond(bytes);
        return Mover<Offset, Element, is_store>(shape, bytes, lanes)
            .move_scalar(warp.row<Stored<Element>>(instruction.slots[is_store]));
      }
    }
    warp.run_at_its_level(ForEachLevel<CarefulTransfer<Offset, Element, is_store>>::handlers, instruction,
                          lanes);
  }

  /// The first lane's. Null if the access needs care.
  static std::byte* bytes_at_hand(Warp& warp, const Instruction& instruction, Lanes lanes,
                                  AccessShape& shape) {
    const Offset* row = warp.row<const Offset>(instruction.slots[!is_store]);
    if (!shape.still_holds(warp, instruction, lanes, row, sizeof(Element))) return nullptr;
    const Offset first = row[first_lane(lanes)] + instruction.immediate;
    Memory::Window window;
    if constexpr (sizeof(Offset) == sizeof(Address)) {
      const RecentWindow& recent = warp.run->recent_window(instruction.id);
      if (!is_unknown_to_the_journal(instruction, recent.view) ||
          (is_store && warp.run->would_stray_first(recent.window)))
        return nullptr;
      window = recent.window;
    } else {
      if (instruction.access.space != Space::shared) return nullptr;
      window = {0, warp.block->shared.size(), warp.block->shared.data()};
    }
    const Offset offset = first - window.address;
    return shape.fits(first, offset, window.size, sizeof(Element)) ? window.bytes + offset : nullptr;
  }
};

template <bool is_store, class Element>
Handlers transfer_handlers(Space space) {
  return has_narrow_addresses(space) ? ForEachLevel<Transfer<u32, Element, is_store>>::handlers
                                     : ForEachLevel<Transfer<u64, Element, is_store>>::handlers;
}

template <bool is_store>
Handlers transfer_handlers(Space space, unsigned bits) {
  if (bits == 8) return transfer_handlers<is_store, u8>(space);
  if (bits == 16) return transfer_handlers<is_store, u16>(space);
  return bits == 32 ? transfer_handlers<is_store, u32>(space) : transfer_handlers<is_store, u64>(space);
}

}  // namespace

Handlers load_handlers(Space space, Type element) { return transfer_handlers<false>(space, element.bits); }

Handlers store_handlers(Space space, Type element) { return transfer_handlers<true>(space, element.bits); }

}  // namespace cugrade::emulator
