#include "emulator/execute/copies.hpp"

#include <algorithm>

#include "emulator/execute/access.hpp"
#include "emulator/execute/lanewise.hpp"
#include "emulator/execute/memory_barrier.hpp"

namespace cugrade::emulator {
namespace {

using CopyKind = PendingCopy::Kind;

/// Beyond this a warp's oldest copies land early, so that a loop which never waits cannot fill the host.
constexpr std::size_t most_queued_bytes = 2 << 20;

std::size_t weight_of(const PendingCopy& copy) { return sizeof copy + copy.words.size() * sizeof(u32); }

CopyQueue& queue_of(Warp& warp) {
  std::vector<CopyQueue>& queues = warp.block->copy_queues;
  if (queues.size() <= warp.index) queues.resize(warp.index + 1);
  return queues[warp.index];
}

/// Calls `work(memory, offset)` for each stretch of a legal range, which may run into an allocation's
/// padding.
template <class Work>
void for_each_stretch(Warp& warp, Space space, Address address, std::size_t size, Work work) {
  for (std::size_t done = 0; done < size;) {
    const std::span<std::byte> memory = reach(warp, space, address + done, 0);
    const std::size_t length = std::min(memory.size(), size - done);
    work(memory.first(length), done);
    done += length;
  }
}

/// Reads part of a copy's source, where no load to a register does.
void read_piece(Warp& warp, const Instruction& instruction, unsigned lane, Address address, u8 size,
                void* to) {
  const AccessForm form{.space = Space::global, .element_size = size};
  if (warp.is_observed) {
    Addresses addresses{};
    addresses[lane] = address;
    const MemoryAccess access{.actor = warp.actor(instruction, lane_bit(lane)),
                              .purpose = Purpose::copy_source,
                              .size = size,
                              .addresses = addresses.data()};
    for (Observer* observer : warp.run->observers) observer->accessed(access);
  }
  require_legal(warp, instruction, form, AccessKind::load, address, lane);
  for_each_stretch(warp, Space::global, address, size, [=](std::span<std::byte> memory, std::size_t offset) {
    std::memcpy(static_cast<std::byte*>(to) + offset, memory.data(), memory.size());
  });
}

/// Tells the observers of up to 16 bytes of each lane. `warp` is the one that is running, not the issuer.
[[gnu::noinline]] void report_piece(Warp& warp, const PendingCopy& copy, Lanes lanes, u32 offset,
                                    Purpose purpose, Address source = 0) {
  if (!warp.is_observed) return;
  Addresses addresses{};
  std::array<std::array<u32, warp_size>, 4> rows{};
  const u32 size = std::min(copy.bytes_per_lane, widest_access);
  MemoryAccess access{.actor = copy.issuer,
                      .kind = AccessKind::store,
                      .space = Space::shared,
                      .purpose = purpose,
                      .size = size,
                      .elements = size / 4,
                      .addresses = addresses.data(),
                      .rows = {rows[0].data(), rows[1].data(), rows[2].data(), rows[3].data()},
                      .bulk_source = source};
  access.actor.lanes = lanes;
  access.actor.state = &warp;
  for (const unsigned lane : each_lane(lanes)) {
    addresses[lane] = copy.targets[lane] + offset;
    for (unsigned i = 0; i < access.elements; ++i)
      rows[i][lane] = copy.words[copy.start_of(lane) + offset / 4 + i];
  }
  for (Observer* observer : warp.run->observers) observer->accessed(access);
}

[[gnu::flatten]] void land(Warp& warp, PendingCopy& copy, Lanes lanes) {
  if (lanes == 0) return;
  for (u32 offset = 0; offset < copy.bytes_per_lane; offset += widest_access)
    report_piece(warp, copy, lanes, offset, Purpose::copy_landed);
  const auto write = [&copy, lanes, shared = warp.block->shared.data()](std::size_t size) {
    for (const unsigned lane : each_lane(size == 0 ? 0 : lanes))
      std::memcpy(shared + copy.targets[lane], &copy.words[copy.start_of(lane)], size);
  };
  // A constant size needs no call.
  copy.bytes_per_lane == widest_access ? write(widest_access) : write(copy.bytes_per_lane);
  if (copy.kind != CopyKind::grouped) {
    Actor issuer = copy.issuer;
    issuer.state = &warp;
    const u32 arrivals = copy.kind == CopyKind::arrival ? std::popcount(lanes) : 0;
    signal_landing(issuer, copy.barrier, arrivals, copy.bytes_per_lane);
  }
  copy.issuer.lanes &= ~lanes;
}

void drop_landed(CopyQueue& queue) {
  for (; !queue.copies.empty() && queue.copies.front().issuer.lanes == 0; queue.copies.pop_front())
    queue.bytes -= weight_of(queue.copies.front());
}

void enqueue(Warp& warp, PendingCopy&& copy) {
  CopyQueue& queue = queue_of(warp);
  copy.groups = queue.committed_groups;
  queue.bytes += weight_of(copy);
  queue.copies.push_back(std::move(copy));
  for (; queue.bytes > most_queued_bytes; drop_landed(queue))
    land(warp, queue.copies.front(), queue.copies.front().issuer.lanes);
}

}  // namespace

void load_leading_bytes(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const AccessForm& form = instruction.access;
  const Addresses addresses = addresses_of(warp, instruction);
  const u32* counts = warp.row<u32>(instruction.slots[form.elements + 1]);
  const Lanes whole =
      lanes & lanes_where([=, size = form.size()](std::size_t lane) { return counts[lane] >= size; });
  if (whole != 0) warp.run_at_its_level(load_handlers(form.space, u32_type), instruction, whole);
  for (const unsigned lane : each_lane(lanes & ~whole)) {
    if (counts[lane] != 0) require_aligned(warp, instruction, form, AccessKind::load, addresses[lane], lane);
    std::array<u32, 4> words{};
    for (u32 done = 0; done < counts[lane];) {
      const u32 size = std::bit_floor(counts[lane] - done);
      read_piece(warp, instruction, lane, addresses[lane] + done, size,
                 reinterpret_cast<std::byte*>(words.data()) + done);
      done += size;
    }
    for (unsigned i = 0; i < form.elements; ++i) warp.row<u32>(instruction.slots[i])[lane] = words[i];
  }
}

void start_copy(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const AccessForm& form = instruction.access;
  PendingCopy copy{.issuer = warp.actor(instruction, lanes),
                   .bytes_per_lane = form.size(),
                   .targets = addresses_of(warp, instruction),
                   .words = std::vector<u32>(warp_size * form.elements)};
  for (unsigned i = 0; i < form.elements; ++i) {
    const u32* row = warp.row<u32>(instruction.slots[i + 1]);
    u32* const words = &copy.words[i];
    const std::size_t step = form.elements;
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < warp_size; ++lane) words[lane * step] = row[lane];
  }
  report_piece(warp, copy, lanes, 0, Purpose::copy_started);
  const u32 size = form.size(), end = warp.block->shared.size() / size * size;
  const Lanes strays = lanes_where([&](std::size_t lane) -> bool {
    const auto target = static_cast<u32>(copy.targets[lane]);
    return (target >= end) | ((target & (size - 1)) != 0);
  });
  for (const unsigned lane : each_lane(lanes & strays))
    require_legal(warp, instruction, form, AccessKind::store, copy.targets[lane], lane);
  enqueue(warp, std::move(copy));
}

void start_bulk_copy(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const auto& slots = instruction.slots;
  for (const unsigned lane : each_lane(lanes)) {
    PendingCopy copy{.kind = CopyKind::bulk,
                     .issuer = warp.actor(instruction, lane_bit(lane)),
                     .bytes_per_lane = warp.row<u32>(slots[2])[lane],
                     .barrier = warp.row<u32>(slots[3])[lane],
                     .targets = addresses_of(warp, instruction)};
    if (copy.bytes_per_lane % widest_access != 0) {
      end_launch(warp, instruction, lane, Ending::illegal_instruction,
                 "bulk copy whose size is no multiple of 16 bytes");
    }
    require_legal(warp, instruction, memory_barrier_form, AccessKind::atomic, copy.barrier, lane);
    for (u32 offset = 0; offset < copy.bytes_per_lane; offset += widest_access) {
      const Address source = warp.row<u64>(slots[1])[lane] + offset;
      copy.words.resize((offset + widest_access) / 4);
      read_piece(warp, instruction, lane, source, widest_access, &copy.words[offset / 4]);
      report_piece(warp, copy, lane_bit(lane), offset, Purpose::copy_started, source);
      require_legal(warp, instruction, instruction.access, AccessKind::store, copy.targets[lane] + offset,
                    lane);
    }
    warp.run->extra_cost += copy.bytes_per_lane / widest_access;
    enqueue(warp, std::move(copy));
  }
}

void commit_copies(Warp& warp, const Instruction&, Lanes lanes) {
  CopyQueue& queue = queue_of(warp);
  for (unsigned lane = 0; lane < warp_size; ++lane)
    queue.committed_groups[lane] += has_lane<u32>(lanes, lane);
}

void wait_for_copies(Warp& warp, const Instruction& instruction, Lanes lanes) {
  CopyQueue& queue = queue_of(warp);
  const u32 spared_groups = warp.row<u32>(instruction.slots[0])[first_lane(lanes)];
  for (PendingCopy& copy : queue.copies) {
    if (copy.kind != CopyKind::grouped) continue;
    const Lanes due = lanes_where(
        [&](std::size_t lane) { return queue.committed_groups[lane] - copy.groups[lane] > spared_groups; });
    land(warp, copy, due & lanes & copy.issuer.lanes);
  }
  warp.run->extra_cost += queue.copies.size();
  drop_landed(queue);
}

void arrive_after_copies(Warp& warp, const Instruction& instruction, Lanes lanes, Address barrier) {
  enqueue(warp, {.kind = CopyKind::arrival, .issuer = warp.actor(instruction, lanes), .barrier = barrier});
}

void land_copies_for(Warp& warp, Address barrier) {
  for (CopyQueue& queue : warp.block->copy_queues) {
    for (auto copy = queue.copies.begin(); copy != queue.copies.end(); ++copy) {
      if (copy->kind == CopyKind::grouped || copy->barrier != barrier || copy->issuer.lanes == 0) continue;
      for (auto earlier = queue.copies.begin(); copy->kind == CopyKind::arrival && earlier != copy;
           ++earlier) {
        if (earlier->kind == CopyKind::grouped)
          land(warp, *earlier, earlier->issuer.lanes & copy->issuer.lanes);
      }
      land(warp, *copy, copy->issuer.lanes);
    }
    warp.run->extra_cost += queue.copies.size() / 8;
    drop_landed(queue);
  }
}

}  // namespace cugrade::emulator
