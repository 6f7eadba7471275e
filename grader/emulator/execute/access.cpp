#include "emulator/execute/access.hpp"

#include <algorithm>

#include "emulator/execute/lanewise.hpp"
#include "emulator/parallel/journal.hpp"
#include "support/text.hpp"

namespace cugrade::emulator {
namespace {

constexpr unsigned half_warp = warp_size / 2;

[[gnu::always_inline]] inline void report_in_space(Warp& warp, const Instruction& instruction, Lanes lanes,
                                                   Space space, const Addresses& addresses,
                                                   MemoryAccess& access) {
  if (lanes == 0 || space == Space::parameter) return;
  access.actor = warp.actor(instruction, lanes);
  access.space = space;
  access.addresses = addresses.data();
  for (Observer* observer : warp.run->observers) observer->accessed(access);
}

[[gnu::noinline]] void report_each_space(Warp& warp, const Instruction& instruction, Lanes lanes,
                                         const Addresses& generic, MemoryAccess& access) {
  Addresses in_space{};
  std::array<Lanes, static_cast<std::size_t>(Space::generic)> parts{};
  for (const unsigned lane : each_lane(lanes)) {
    const auto [space, address] = resolved(Space::generic, generic[lane]);
    in_space[lane] = address;
    parts[static_cast<std::size_t>(space)] |= lane_bit(lane);
  }
  for (std::size_t space = 0; space < parts.size(); ++space)
    report_in_space(warp, instruction, parts[space], static_cast<Space>(space), in_space, access);
}

[[gnu::noinline, gnu::flatten]] void report_transfer(Warp& warp, const Instruction& instruction, Lanes lanes,
                                                     const Addresses& addresses, u64 shape,
                                                     const BufferView* view) {
  MemoryAccess access;
  access.shape = shape;
  access.is_only_read = view != nullptr && view->is_only_read();
  if (instruction.result_count == 0) {
    access.kind = AccessKind::store;
    for (unsigned i = 0; i < instruction.access.elements; ++i) {
      access.rows[i] = warp.row<const void>(instruction.slots[i + 1]);
    }
  }
  report_access(warp, instruction, lanes, addresses, access);
}

[[noreturn]] void end_in_fault(Warp& warp, const Instruction& instruction, const AccessForm& form,
                               AccessKind kind, Address address, unsigned lane) {
  std::tie(warp.run->outcome.space, warp.run->outcome.address) = resolved(form.space, address);
  const std::string verb = kind == AccessKind::load    ? "a read"
                           : kind == AccessKind::store ? "a write"
                                                       : "an atomic update";
  end_launch(warp, instruction, lane,
             address % form.size() == 0 ? Ending::illegal_address : Ending::misaligned_address,
             verb + " of " + counted(form.size(), "byte"));
}

/// For lanes that reach different regions, or none. It goes byte by byte, as one access can run into padding.
[[gnu::noinline]] void transfer_slowly(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const AccessForm& form = instruction.access;
  const bool is_store = instruction.result_count == 0;
  const Addresses addresses = addresses_of(warp, instruction);
  const unsigned stride = std::max<unsigned>(form.element_size, 4);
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

template <class Distance>
[[gnu::noinline]] void mark_in_journal(Warp& warp, const Instruction& instruction, Lanes lanes,
                                       BufferView& view, Address first) {
  const AccessForm& form = instruction.access;
  // The host may be waiting for this, or it for the host.
  if (form.ordering != Ordering::weak && !Memory::is_device_address(first)) throw NeedsOrder{};
  Journal& journal = *warp.run->journal;
  const auto deed = instruction.result_count == 0 ? Journal::Deed::write : Journal::Deed::read;
  if (!journal.needs_marks(view, deed)) return;
  const AccessShape& shape = warp.run->shapes.of(instruction);
  const auto* distances = reinterpret_cast<const Distance*>(shape.distances.data());
  const Address size = form.size();
  const bool has_halves = shape.layout == Layout::contiguous_halves;
  const Address piece = has_halves ? half_warp * size : size;
  Address start = first, end = first;
  for (const unsigned lane : each_lane(has_halves ? 1 | lane_bit(half_warp) : lanes)) {
    const Address address = first + distances[lane];
    if (address - start > end - start) {
      journal.mark(view, start, end - start, deed);
      start = end = address;
    }
    end = std::max(end, address + piece);
  }
  journal.mark(view, start, end - start, deed);
}

/// Where one warp's access lies, if all of it is aligned and in the first lane's region.
template <class Offset>
struct Plan {
  using Distance = std::make_signed_t<Offset>;

  /// What the distances are from. It is null if the access is irregular.
  std::byte* bytes = nullptr;
  const Distance* distances;
  Layout layout;
  bool is_local;

  Plan(Warp& warp, const Instruction& instruction, Lanes lanes, unsigned size) {
    const Offset* row = warp.row<const Offset>(instruction.slots[instruction.result_count]);
    const AccessShape& shape = shape_of(warp, instruction, lanes, row);
    const auto displacement = static_cast<Offset>(instruction.immediate);
    const Offset first = row[first_lane(lanes)] + displacement;
    const Region region = region_at(warp, instruction.access.space, first, instruction.id);
    const Offset offset = first - region.window.address, start = offset + shape.lowest;
    const bool is_regular = ((first | shape.distance_bits) & (size - 1)) == 0 && start < region.window.size &&
                            shape.extent <= region.window.size - start;
    distances = reinterpret_cast<const Distance*>(shape.distances.data());
    layout = shape.layout;
    is_local = region.is_local;
    if (is_regular) bytes = region.window.bytes + (is_local ? 0 : offset);
    offset_in_local = offset;
    if constexpr (sizeof(Offset) == sizeof(Address)) {
      const bool is_plain_read =
          instruction.result_count != 0 && instruction.access.ordering == Ordering::weak;
      if (region.view != nullptr && is_regular && !(is_plain_read && region.view->is_only_read()))
        mark_in_journal<Distance>(warp, instruction, lanes, *region.view, first);
      if (instruction.result_count == 0 && region.window.address == parameter_window)
        warp.run->require_order();
    }
    if (warp.is_observed && !instruction.access.is_parameter) {
      alignas(64) Addresses addresses;
      for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = Offset(row[lane] + displacement);
      report_transfer(warp, instruction, lanes, addresses, is_regular ? shape.number : 0,
                      is_regular ? region.view : nullptr);
    }
  }

  static const AccessShape& shape_of(Warp& warp, const Instruction& instruction, Lanes lanes,
                                     const Offset* row) {
    AccessShapes& shapes = warp.run->shapes;
    const AccessShape& shape = shapes.of(instruction);
    const auto* known = reinterpret_cast<const Offset*>(shape.distances.data());
    const Offset first = row[first_lane(lanes)];
    Offset change = 0;
    if (lanes == all_lanes) [[likely]] {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < warp_size; ++lane) change |= (row[lane] - first) ^ known[lane];
    } else {
      for (std::size_t lane = 0; lane < warp_size; ++lane)
        change |= ((row[lane] - first) ^ known[lane]) & -Offset{has_lane<Offset>(lanes, lane)};
    }
    if (change != 0 || shape.key != AccessShape::key_of(lanes, instruction.access, sizeof(Offset)))
        [[unlikely]]
      (sizeof(Offset) == sizeof(Address) ? shapes.measure_wide : shapes.measure_narrow)(warp, instruction,
                                                                                        lanes);
    return shape;
  }

  template <class Element>
  Element* at(std::size_t lane) const {
    return reinterpret_cast<Element*>(bytes + distances[lane]);
  }
  template <class Element>
  Element* in_local(unsigned lane) const {
    return reinterpret_cast<Element*>(bytes + local_offset<Offset>(offset_in_local + distances[lane], lane));
  }

 private:
  Offset offset_in_local;
};

/// Any regular access, lane by lane. Where stores collide, a card keeps the lowest lane's value.
template <class Element, class Offset>
[[gnu::noinline]] void transfer_each_lane(Warp& warp, const Instruction& instruction, Lanes lanes,
                                          const Plan<Offset>& plan) {
  const bool is_store = instruction.result_count == 0;
  const Plan<Offset> own = plan;
  for (unsigned element = 0; element < instruction.access.elements; ++element) {
    auto* row = warp.row<Stored<Element>>(instruction.slots[element + is_store]);
    const auto transfer = [&](auto place_of) {
      if (!is_store) {
        for (const unsigned lane : each_lane(lanes)) row[lane] = place_of(lane)[element];
        return;
      }
      for (Lanes rest = lanes; rest != 0;) {
        const unsigned lane = std::bit_width(rest) - 1;
        rest ^= lane_bit(lane);
        place_of(lane)[element] = row[lane];
      }
    };
    own.is_local ? transfer([&](unsigned lane) { return own.template in_local<Element>(lane); })
                 : transfer([&](unsigned lane) { return own.template at<Element>(lane); });
  }
}

template <class Offset, class Element>
struct Load {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const Plan<Offset> plan(warp, instruction, lanes, instruction.result_count * sizeof(Element));
    if (plan.bytes == nullptr) [[unlikely]]
      return transfer_slowly(warp, instruction, lanes);
    if (!plan.is_local && instruction.result_count == 1 && plan.layout == Layout::contiguous_halves)
      return load_groups<half_warp>(warp, instruction, plan);
    if (!plan.is_local && plan.layout == Layout::uniform_halves) {
      for (unsigned element = 0; element < instruction.result_count; ++element)
        broadcast(warp.row<Stored<Element>>(instruction.slots[element]), lanes, plan, element);
      return;
    }
    if (plan.is_local || lanes != all_lanes)
      return transfer_each_lane<Element>(warp, instruction, lanes, Plan<Offset>(plan));
    if (instruction.result_count == 1 && plan.layout == Layout::contiguous_quads)
      return load_groups<4>(warp, instruction, plan);
    for (unsigned element = 0; element < instruction.result_count; ++element) {
      auto* row = warp.row<Stored<Element>>(instruction.slots[element]);
#pragma GCC unroll 32
      for (unsigned lane = 0; lane < warp_size; ++lane) row[lane] = plan.template at<Element>(lane)[element];
    }
  }

  template <std::size_t width>
  static void load_groups(Warp& warp, const Instruction& instruction, const Plan<Offset>& plan) {
    auto* row = warp.row<Stored<Element>>(instruction.slots[0]);
#pragma GCC unroll 8
    for (std::size_t start = 0; start < warp_size; start += width) {
      const Element* place = plan.template at<Element>(start);
#pragma GCC ivdep
      for (std::size_t lane = 0; lane < width; ++lane) row[start + lane] = place[lane];
    }
  }

  static void broadcast(Stored<Element>* row, Lanes lanes, const Plan<Offset>& plan, unsigned element) {
    const Element lower = plan.template at<Element>(0)[element];
    const Element upper = plan.template at<Element>(half_warp)[element];
    if (lanes != all_lanes)
      return write_row(row, lanes, [=](unsigned lane) { return lane < half_warp ? lower : upper; });
    for (std::size_t lane = 0; lane < half_warp; ++lane) row[lane] = lower;
    for (std::size_t lane = half_warp; lane < warp_size; ++lane) row[lane] = upper;
  }
};

template <class Offset, class Element>
struct Store {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const Plan<Offset> plan(warp, instruction, lanes, instruction.access.size());
    if (plan.bytes == nullptr) [[unlikely]]
      return transfer_slowly(warp, instruction, lanes);
    if (plan.is_local || plan.layout != Layout::contiguous_halves || instruction.access.elements != 1)
      return transfer_each_lane<Element>(warp, instruction, lanes, Plan<Offset>(plan));
    const auto* row = warp.row<const Stored<Element>>(instruction.slots[1]);
    // The halves may overlap.
#pragma GCC unroll 2
    for (const std::size_t start : {half_warp, 0U}) {
      Element* const place = plan.template at<Element>(start);
#pragma GCC ivdep
      for (std::size_t lane = 0; lane < half_warp; ++lane) place[lane] = row[start + lane];
    }
  }
};

template <template <class, class> class Transfer, class Element>
Handlers transfer_handlers(Space space) {
  return has_narrow_addresses(space) ? ForEachLevel<Transfer<u32, Element>>::handlers
                                     : ForEachLevel<Transfer<u64, Element>>::handlers;
}

template <template <class, class> class Transfer>
Handlers transfer_handlers(Space space, unsigned bits) {
  if (bits == 8) return transfer_handlers<Transfer, u8>(space);
  if (bits == 16) return transfer_handlers<Transfer, u16>(space);
  return bits == 32 ? transfer_handlers<Transfer, u32>(space) : transfer_handlers<Transfer, u64>(space);
}

}  // namespace

Handlers load_handlers(Space space, Type element) { return transfer_handlers<Load>(space, element.bits); }

Handlers store_handlers(Space space, Type element) { return transfer_handlers<Store>(space, element.bits); }

Addresses addresses_of(const Warp& warp, const Instruction& instruction) {
  const Slot slot = instruction.slots[instruction.result_count];
  Addresses addresses;
  if (has_narrow_addresses(instruction.access.space)) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      addresses[lane] = static_cast<u32>(warp.row<u32>(slot)[lane] + instruction.immediate);
    }
  } else {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      addresses[lane] = warp.row<u64>(slot)[lane] + instruction.immediate;
  }
  return addresses;
}

RecentWindow find_window(Run& run, Address address) {
  if (run.journal == nullptr) return {run.memory.window(address)};
  BufferView& view = run.journal->view_at(address);
  return {view.buffer->window, &view};
}

Memory::Window window_to_read(Warp& warp, Address address) {
  const Region region = region_at(warp, Space::global, address, 0);
  if (region.view != nullptr && warp.run->journal->needs_marks(*region.view, Journal::Deed::read))
    throw NeedsOrder{};
  return region.window;
}

void note_in_journal(Warp& warp, Space space_of_address, Address full_address, std::size_t size,
                     AccessKind kind) {
  const auto [space, address] = resolved(space_of_address, full_address);
  if (space == Space::parameter && kind != AccessKind::load) warp.run->require_order();
  if (warp.run->journal == nullptr || has_narrow_addresses(space)) return;
  warp.run->journal->note(address, size,
                          kind == AccessKind::load ? Journal::Deed::read : Journal::Deed::write);
}

std::span<std::byte> reach(Warp& warp, Space space, Address address, unsigned lane) {
  const Region region = region_at(warp, space, address, 0);
  const Address offset = address - region.window.address;
  if (offset >= region.window.size) return {};
  if (region.is_local)
    return {region.window.bytes + local_offset(offset, lane), local_piece - offset % local_piece};
  return {region.window.bytes + offset, region.window.size - offset};
}

void require_aligned(Warp& warp, const Instruction& instruction, const AccessForm& form, AccessKind kind,
                     Address address, unsigned lane) {
  if (address % form.size() != 0) end_in_fault(warp, instruction, form, kind, address, lane);
}

void require_legal(Warp& warp, const Instruction& instruction, const AccessForm& form, AccessKind kind,
                   Address address, unsigned lane) {
  require_aligned(warp, instruction, form, kind, address, lane);
  note_in_journal(warp, form.space, address, form.size(), kind);
  for (std::size_t reached = 0; reached < form.size();) {
    const std::size_t more = reach(warp, form.space, address + reached, lane).size();
    if (more == 0) end_in_fault(warp, instruction, form, kind, address, lane);
    reached += more;
  }
}

void report_access(Warp& warp, const Instruction& instruction, Lanes lanes, const Addresses& addresses,
                   MemoryAccess& access) {
  const AccessForm& form = instruction.access;
  access.ordering = form.ordering;
  access.scope = form.scope;
  access.size = form.size();
  access.elements = form.elements;
  if (form.space == Space::generic) return report_each_space(warp, instruction, lanes, addresses, access);
  report_in_space(warp, instruction, lanes, form.space, addresses, access);
}

std::uint64_t MemoryAccess::stored(unsigned lane, unsigned element) const {
  const unsigned bits = size / elements * 8;
  if (bits == 64) return static_cast<const u64*>(rows[element])[lane];
  return static_cast<const u32*>(rows[element])[lane] & ((u64{1} << bits) - 1);
}

bool MemoryAccess::is_on_stack(Address address) const {
  const Frame* holder = actor.state->frame;
  while (holder != nullptr && address < holder->local_base) holder = holder->caller;
  return holder != nullptr && address - holder->local_base + size <= holder->function->end_of_variables;
}

}  // namespace cugrade::emulator
