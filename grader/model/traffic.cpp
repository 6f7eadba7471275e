#include "model/traffic.hpp"

#include <algorithm>

#include "checkers/footprint.hpp"
#include "emulator/execute/access.hpp"
#include "model/hopper.hpp"

namespace cugrade::model {
namespace {

using namespace emulator;

constexpr int l1_index_bits = 13;

Times always(double cycles) { return Times{} + cycles; }

double chance(double value) { return std::clamp(value, 0.0, 1.0); }

bool is_a_store(const MemoryAccess& access) { return access.kind == AccessKind::store; }

}  // namespace

Traffic::Traffic(const Kernel& kernel, const Launch& launch, const Memory& memory, Sample& sample)
    : grid_(launch.grid),
      memory_(memory),
      sample_(sample),
      l1_(1 << l1_index_bits),
      widest_(kernel.instruction_count, widest_access) {
  const LaunchShape& shape = sample.shape;
  const protocol::Occupancy occupancy = shape.occupancy();
  const double shared_bytes = occupancy.blocks * (shape.shared_bytes + hopper::reserved_shared_bytes);
  share_of_l1_ = occupancy.warps * hopper::line_bytes / std::max(hopper::l1_bytes - shared_bytes, 16e3);
  const double resident_blocks = std::min<double>(shape.blocks, occupancy.blocks * hopper::multiprocessors);
  share_of_l2_ = resident_blocks * shape.warps() * hopper::line_bytes / hopper::l2_bytes_kept;
}

void Traffic::start_block(double weight) {
  ++block_;
  block_weight_ = weight;
}

Traffic::Served Traffic::serve(const MemoryAccess& access, const Step& step, double repeats,
                               LineSample& line) {
  const Visit visit{
      access, step, {access.actor.lanes, access.size, access.addresses}, repeats * block_weight_, line};
  if (access.kind == AccessKind::atomic)
    line.counts.atomics += visit.weight * std::popcount(access.actor.lanes);
  if (access.space == Space::global) return serve_global(visit);
  if (access.space == Space::local) return serve_local(visit);
  if (access.space == Space::shared)
    return access.kind == AccessKind::atomic ? serve_shared_atomic(visit) : serve_shared(visit);
  // Constant memory serves one address at a time.
  const double more_addresses = Lines(visit.request).different_addresses() - 1;
  Served served{.latency =
                    always(step.cost.instructions == 0 ? 0 : hopper::shared_latency + 2 * more_addresses)};
  served.demand[Limit::issue] = more_addresses;
  return served;
}

void Traffic::count(const Visit& visit, Turns cost) const {
  const MemoryAccess& access = visit.access;
  protocol::LineProfile& counts = visit.line.counts;
  const bool is_shared = access.space == Space::shared;
  protocol::Requests& requests = is_a_store(access)
                                     ? (is_shared ? counts.shared_stores : counts.global_stores)
                                     : (is_shared ? counts.shared_loads : counts.global_loads);
  requests.count += visit.weight;
  requests.cost += visit.weight * cost.taken;
  requests.least_cost += visit.weight * cost.least;

  int& most_waste = is_shared ? visit.line.most_shared_waste : visit.line.most_global_waste;
  const int waste = static_cast<int>(cost.taken - cost.least);
  if (waste <= most_waste) return;
  most_waste = waste;
  const Dim3 at = grid_.coordinates_of(access.actor.block);
  protocol::WarpAccess seen{is_shared,
                            is_a_store(access),
                            {at.x, at.y, at.z},
                            access.actor.warp,
                            access.actor.lanes,
                            visit.request.bytes,
                            {},
                            cost.taken,
                            cost.least};
  for (const unsigned lane : each_lane(seen.lanes)) seen.offsets[lane] = access.addresses[lane];
  (is_shared ? counts.shared_access : counts.global_access) = seen;
}

// ptxas makes one access of two or four neighbours, if it can prove them aligned. Here they need only always
// have been. Returns 0 for all but the first.
std::uint32_t Traffic::merged_bytes(const Visit& visit) {
  const Request& request = visit.request;
  const Address first = request.addresses[first_lane(request.lanes)];
  Address differences = 0;
  for (const unsigned lane : each_lane(request.lanes)) differences |= request.addresses[lane] ^ first;
  std::uint8_t& widest = widest_[visit.access.actor.instruction];
  while (widest > request.bytes && differences % widest != 0) widest /= 2;
  for (std::uint32_t bytes = widest; bytes > request.bytes && request.bytes >= 4; bytes /= 2) {
    const unsigned place = first % bytes / request.bytes;
    const unsigned needed = ((1U << bytes / request.bytes) - 1) << (4 - place);
    if ((visit.step.neighbours & needed) == needed) return place == 0 ? bytes : 0;
  }
  return request.bytes;
}

Traffic::Served Traffic::serve_shared(Visit visit) {
  visit.request.bytes = merged_bytes(visit);
  if (visit.request.bytes == 0) return {.latency = always(hopper::shared_latency), .is_merged = true};
  const Turns turns = turns_of(visit.request);
  count(visit, turns);
  Served served{.latency = always(hopper::shared_latency + 2 * (turns.taken - 1))};
  served.demand[Limit::l1] = turns.taken;
  visit.line.saving(Remedy::avoid_bank_conflicts)[Limit::l1] += visit.weight * (turns.taken - turns.least);
  if (!is_a_store(visit.access))
    visit.line.saving(Remedy::reuse_registers)[Limit::l1] += visit.weight * turns.least / 2;
  return served;
}

Traffic::Served Traffic::serve_shared_atomic(const Visit& visit) const {
  const Instruction& code = *visit.step.code;
  const Opcode opcode{code.opcode};
  // The lanes that add 1 to one word are counted, and add together.
  const Slot operand = code.slots[code.result_count + 1];
  const bool counts_lanes = visit.access.operation == AtomicOperation::add &&
                            (operand & constant_flag) != 0 &&
                            *visit.access.actor.state->row<std::uint32_t>(operand) == 1;
  double turns = turns_of(visit.request, !counts_lanes).taken;
  const bool loops = (opcode.is_floating() || opcode.is_wide()) && !opcode.is("cas", "exch");
  if (loops) {
    unsigned most = 0;
    const Lines lines(visit.request);
    for (const Lines::Line& line : lines.all()) most = std::max(most, line.most_on_one_address);
    turns = (most + 0.5) * (opcode.is_wide() ? hopper::shared_wide_atomic : hopper::shared_float_atomic);
  }
  Served served{.latency = always(2 * hopper::shared_latency + 2 * turns)};
  served.demand[Limit::l1] = turns;
  if (turns > 8) visit.line.saving(Remedy::combine_atomics)[Limit::l1] += visit.weight * (turns - 1);
  return served;
}

// A card lays local memory out so that the lanes' copies of one word lie side by side.
Traffic::Served Traffic::serve_local(Visit visit) {
  const double words = std::max(visit.request.bytes / 4, 1U);
  Addresses addresses;
  for (const unsigned lane : each_lane(visit.request.lanes)) {
    addresses[lane] = (Address{visit.access.actor.warp} << 32) +
                      visit.request.addresses[lane] / 4 * hopper::line_bytes + Address{4} * lane;
  }
  visit.request = {visit.request.lanes, 4, addresses.data()};
  const Lines lines(visit.request);
  Served served =
      is_a_store(visit.access) ? store(visit, lines, local_memory_) : load(visit, lines, local_memory_);
  served.demand[Limit::l1] += std::max(1.0, hopper::l1_lookup * static_cast<double>(lines.all().size()));
  served.demand.add(served.demand, words - 1);
  visit.line.saving(Remedy::avoid_local_memory).add(served.demand, visit.weight);
  return served;
}

Traffic::Served Traffic::serve_global(const Visit& visit) {
  const Request& request = visit.request;
  const Lines lines(request);
  const Allocation* allocation = memory_.nearest(request.addresses[first_lane(request.lanes)]);
  if (allocation == nullptr) return {};
  BufferUse& buffer = sample_.buffers[allocation->address];
  buffer.lowest =
      std::min(buffer.lowest, std::max(allocation->address, lines.all().front().number * hopper::line_bytes));
  buffer.end = std::max({buffer.end, buffer.lowest,
                         std::min(allocation->address + allocation->size,
                                  (lines.all().back().number + 1) * hopper::line_bytes)});
  const unsigned bytes = lines.different_addresses() * request.bytes;
  buffer.bytes_asked_for += visit.weight * bytes;
  if (visit.access.kind == AccessKind::atomic) return update(visit, lines, buffer);

  Served served = is_a_store(visit.access) ? store(visit, lines, buffer) : load(visit, lines, buffer);
  const double turns =
      std::max<double>(turns_of(request).taken, hopper::l1_lookup * static_cast<double>(lines.all().size()));
  served.demand[Limit::l1] += turns;
  served.latency = served.latency + 2 * (turns - 1);
  const Turns sectors{lines.sectors(), (bytes + sector_bytes - 1) / sector_bytes};
  count(visit, sectors);
  // An access that is only out of line takes one sector more.
  if (sectors.taken > sectors.least + 1) {
    Demand saving;
    saving.add(served.demand, 1 - static_cast<double>(sectors.least) / sectors.taken);
    saving[Limit::latency] = 0;
    saving[Limit::l1] = std::max(saving[Limit::l1], turns - sectors.least);
    visit.line.saving(Remedy::coalesce).add(saving, visit.weight);
  } else if (!is_a_store(visit.access)) {
    visit.line.saving(Remedy::share_tiles).add(served.demand, visit.weight * 3 / 4);
  }
  return served;
}

Traffic::Lookup Traffic::look_up(const Lines::Line& line, const Visit& visit) {
  const std::uint32_t warp = visit.access.actor.warp;
  const std::uint64_t moment = ++lines_reached_[warp];
  CachedLine& cached = l1_[line.number * 0x9e3779b97f4a7c15 >> (64 - l1_index_bits)];
  Lookup found;
  if (cached.number != line.number || cached.block != block_) {
    cached = {line.number, block_};
  } else if (cached.warp == warp) {
    const auto distance = static_cast<double>(moment - cached.moment);
    found.left_l1 = chance(distance * share_of_l1_ - 1.2);
    found.left_l2 = chance(distance * share_of_l2_ - 0.85);
  }
  const unsigned paired = cached.sectors | (cached.sectors & 0b0101) << 1 | (cached.sectors & 0b1010) >> 1;
  found.missing_sectors = std::popcount(line.sectors & ~cached.sectors);
  found.goes_to_dram = (line.sectors & ~paired) != 0;
  if (!is_a_store(visit.access)) cached.sectors |= line.sectors;
  cached.warp = warp;
  cached.moment = moment;
  return found;
}

Traffic::Served Traffic::load(const Visit& visit, const Lines& lines, BufferUse& buffer) {
  const bool passes_l1 = visit.access.ordering != Ordering::weak || visit.step.code->access.polls;
  Served served{.latency = always(hopper::l1_latency)};
  Demand& demand = served.demand;
  for (const Lines::Line& line : lines.all()) {
    const Lookup found = look_up(line, visit);
    const double misses = found.missing_sectors > 0 || passes_l1 ? 1 : found.left_l1;
    if (misses == 0) continue;
    const double sectors = found.missing_sectors > 0 ? found.missing_sectors : std::popcount(line.sectors);
    demand[Limit::l1] += misses * hopper::l1_fill;
    demand[Limit::link_to_l2] += misses * sectors * hopper::link_per_sector_read;
    demand[Limit::l2] += misses * std::max(hopper::l2_per_request, sectors * hopper::l2_per_sector_read);
    if (found.goes_to_dram) buffer.bytes_read += visit.weight * std::max(sectors, 2.0) * sector_bytes;
    buffer.bytes_refetched += visit.weight * found.left_l2 * hopper::dram_bytes_per_refetch;
    if (misses > 0.5)
      served.latency.raise_to(
          {found.goes_to_dram ? hopper::dram_latency : hopper::l2_latency, hopper::l2_latency});
  }
  demand[Limit::latency] = served.latency.from_dram - served.latency.from_l1;
  return served;
}

Traffic::Served Traffic::store(const Visit& visit, const Lines& lines, BufferUse& buffer) {
  Served served;
  for (const Lines::Line& line : lines.all()) {
    const double whole = std::popcount(line.whole_sectors), partial = std::popcount(line.sectors) - whole;
    served.demand[Limit::link_to_l2] += (whole + partial) * hopper::link_per_sector_written;
    served.demand[Limit::l2] +=
        std::max(partial > 0 ? hopper::l2_per_partial_request : hopper::l2_per_request,
                 whole * hopper::l2_per_sector_written + partial * hopper::l2_per_partial_sector);
    buffer.bytes_refetched += visit.weight * look_up(line, visit).left_l2 * hopper::dram_bytes_per_refetch;
  }
  buffer.bytes_written += visit.weight * lines.sectors() * sector_bytes;
  return served;
}

Traffic::Served Traffic::update(const Visit& visit, const Lines& lines, BufferUse& buffer) {
  const Instruction& code = *visit.step.code;
  const Opcode opcode{code.opcode};
  // ptxas has the warp add up first, where one instruction can or the amount is a constant.
  const bool is_added_up_first =
      lines.different_addresses() == 1 && !opcode.is_floating() &&
      (!opcode.is_wide() || (code.slots[code.result_count + 1] & constant_flag) != 0);
  const double on_one_address =
      opcode.is_floating() ? hopper::float_atomic_on_one_address : hopper::atomic_on_one_address;
  Served served{.latency = {hopper::l2_latency, hopper::l2_latency, hopper::l1_latency}};
  for (const Lines::Line& line : lines.all()) {
    const unsigned queue = is_added_up_first ? 1 : line.most_on_one_address;
    const double sectors = std::popcount(line.sectors);
    const double cycles = visit.weight * (std::max(on_one_address, sectors * hopper::atomic_per_sector) +
                                          (queue - 1) * on_one_address);
    Stretch& stretch = stretches_[line.number * hopper::line_bytes / hopper::atomic_stretch_bytes];
    if (stretch.first_block == 0) stretch = {.first_block = block_, .line = visit.access.actor.line};
    stretch.cycles += cycles;
    stretch.is_shared_by_blocks |= stretch.first_block != block_;
    if (!stretch.is_shared_by_blocks) stretch.cycles_in_a_block += cycles / block_weight_;
    served.demand[Limit::l2] +=
        (sectors + queue - 1) *
        (line.whole_sectors == line.sectors ? hopper::l2_per_request : hopper::l2_per_atomic_sector);
    served.demand[Limit::link_to_l2] += sectors + queue - 1;
  }
  buffer.bytes_read += visit.weight * lines.sectors() * sector_bytes;
  buffer.bytes_written += visit.weight * lines.sectors() * sector_bytes;
  visit.line.saving(Remedy::combine_atomics).add(served.demand, visit.weight * 7 / 8);
  return served;
}

void Traffic::find_contention() const {
  for (const auto& [number, stretch] : stretches_) {
    const double cycles = stretch.is_shared_by_blocks ? stretch.cycles : stretch.cycles_in_a_block;
    if (cycles <= sample_.contended_cycles) continue;
    sample_.contended_cycles = cycles;
    sample_.contended_line = stretch.line;
  }
}

}  // namespace cugrade::model
