#include "emulator/execute/access.hpp"

#include <algorithm>

#include "emulator/execute/lanewise.hpp"
#include "support/text.hpp"

namespace cugrade::emulator {
namespace {

constexpr unsigned half_warp = warp_size / 2;

/// Contiguous memory; in the local space its bytes are interleaved.
struct Region {
  Memory::Window window;
  bool is_local = false;
};

inline Region region_at(Warp& warp, Space space_of_address, Address full_address, std::uint32_t instruction) {
  const auto [space, address] = resolved(space_of_address, full_address);
  const Address base = full_address - address;
  if (space == Space::shared) return {{base, warp.block->shared.size(), warp.block->shared.data()}};
  if (space == Space::local) return {{base, warp.local_limit(), warp.local.data()}, true};
  Run& run = *warp.run;
  if (space == Space::parameter) return {{base, run.parameters.size(), run.parameters.data()}};
  Memory::Window& recent = run.recent_windows[instruction % run.recent_windows.size()];
  if (address - recent.address >= recent.size) recent = run.memory.window(address);
  return {recent};
}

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
                                                     const Addresses& addresses) {
  MemoryAccess access;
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

/// One warp's access, if all of it is aligned and lies in the first lane's region.
template <class Offset>
struct Plan {
  /// Uniform and contiguous describe each half of the warp, since blocks are often 16 threads wide.
  enum class Shape : std::uint8_t { irregular, scattered, uniform, contiguous };

  alignas(64) Offset offsets[warp_size];
  std::byte* bytes = nullptr;
  Shape shape = Shape::irregular;

  Plan(Warp& warp, const Instruction& instruction, Lanes lanes, unsigned element_size) {
    const Offset* row = warp.row<const Offset>(instruction.slots[instruction.result_count]);
    const auto displacement = static_cast<Offset>(instruction.immediate);
    if (warp.is_observed && !instruction.access.is_parameter) {
      Addresses addresses;
      for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = Offset(row[lane] + displacement);
      report_transfer(warp, instruction, lanes, addresses);
    }
    const Offset first = row[first_lane(lanes)];
    const Region region =
        region_at(warp, instruction.access.space, Offset(first + displacement), instruction.id);
    const Offset size = instruction.access.size();
    if (region.window.size < size || (region.window.address & (size - 1)) != 0) return;
    const Offset last = region.window.size - size;
    const Offset shift = displacement - region.window.address;

    // Idle lanes borrow the first lane's address, so that every offset is safe to read.
    enum : Offset { is_illegal = 1, is_not_uniform = 2, is_not_contiguous = 4 };
    Offset findings = Offset{lanes != all_lanes} * is_not_contiguous;
    const Offset upper_step = (row[half_warp] - first) & -Offset{has_lane<Offset>(lanes, half_warp)};
#pragma GCC ivdep
#pragma GCC unroll 4
    for (Offset lane = 0; lane < warp_size; ++lane) {
      const Offset step = (row[lane] - first) & -Offset{has_lane<Offset>(lanes, lane)};
      const Offset offset = offsets[lane] = first + step + shift;
      const Offset step_in_half = step - (upper_step & -Offset{lane >= half_warp});
      findings |= Offset((offset > last) | ((offset & (size - 1)) != 0)) * is_illegal |
                  Offset{step_in_half != 0} * is_not_uniform |
                  Offset{step_in_half != lane % half_warp * element_size} * is_not_contiguous;
    }
    if ((findings & is_illegal) != 0) return;
    bytes = region.window.bytes;
    if (region.is_local) {
      for (unsigned lane = 0; lane < warp_size; ++lane) offsets[lane] = local_offset(offsets[lane], lane);
      shape = Shape::scattered;
    } else {
      shape = (findings & is_not_contiguous) == 0 ? Shape::contiguous
              : (findings & is_not_uniform) == 0  ? Shape::uniform
                                                  : Shape::scattered;
    }
  }
};

template <class Element>
inline Element element_at(const std::byte* bytes) {
  Element element;
  std::memcpy(&element, bytes, sizeof element);
  return element;
}

template <class Offset, class Element>
struct Load {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    using Shape = typename Plan<Offset>::Shape;
    const Plan<Offset> plan(warp, instruction, lanes, sizeof(Element));
    if (plan.shape == Shape::irregular) return transfer_slowly(warp, instruction, lanes);
    if (instruction.result_count != 1) return gather_vectors(warp, instruction, lanes, plan);
    auto* row = warp.row<Stored<Element>>(instruction.slots[0]);
    if (plan.shape == Shape::contiguous) {
      Element values[warp_size];
      for (const unsigned start : {0U, half_warp})
        std::memcpy(values + start, plan.bytes + plan.offsets[start], sizeof values / 2);
      write_row(row, all_lanes, [&](std::size_t lane) { return values[lane]; });
    } else if (plan.shape == Shape::uniform) {
      const auto lower = element_at<Element>(plan.bytes + plan.offsets[0]);
      const auto upper = element_at<Element>(plan.bytes + plan.offsets[half_warp]);
      write_row(row, lanes, [=](unsigned lane) { return lane < half_warp ? lower : upper; });
    } else {
      gather(row, lanes, plan.bytes, plan.offsets);
    }
  }

  static void gather(Stored<Element>* row, Lanes lanes, const std::byte* bytes, const Offset* offsets) {
    if (lanes != all_lanes) {
      for (const unsigned lane : each_lane(lanes)) row[lane] = element_at<Element>(bytes + offsets[lane]);
      return;
    }
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < warp_size; ++lane) row[lane] = element_at<Element>(bytes + offsets[lane]);
  }

  [[gnu::noinline]] static void gather_vectors(Warp& warp, const Instruction& instruction, Lanes lanes,
                                               const Plan<Offset>& plan) {
    for (unsigned element = 0; element < instruction.result_count; ++element) {
      gather(warp.row<Stored<Element>>(instruction.slots[element]), lanes,
             plan.bytes + element * sizeof(Element), plan.offsets);
    }
  }
};

template <class Offset, class Element>
struct Store {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    using Shape = typename Plan<Offset>::Shape;
    const Plan<Offset> plan(warp, instruction, lanes, sizeof(Element));
    if (plan.shape == Shape::irregular) return transfer_slowly(warp, instruction, lanes);
    // Where lanes collide, a card keeps the lowest one's value.
    if (plan.shape == Shape::uniform) lanes &= lane_bit(first_lane(lanes)) | lane_bit(half_warp);
    for (unsigned element = 0; element < instruction.access.elements; ++element) {
      const auto* row = warp.row<const Stored<Element>>(instruction.slots[element + 1]);
      std::byte* bytes = plan.bytes + element * sizeof(Element);
      if (plan.shape == Shape::contiguous) {
        Element values[warp_size];
        for (unsigned lane = 0; lane < warp_size; ++lane) values[lane] = row[lane];
        for (const unsigned start : {half_warp, 0U})
          std::memcpy(bytes + plan.offsets[start], values + start, sizeof values / 2);
        continue;
      }
      for (Lanes rest = lanes; rest != 0;) {
        const unsigned lane = std::bit_width(rest) - 1;
        rest ^= lane_bit(lane);
        std::memcpy(bytes + plan.offsets[lane], &row[lane], sizeof(Element));
      }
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
