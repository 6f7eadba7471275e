#include "model/launch_time.hpp"

#include "model/hopper.hpp"

namespace cugrade::model {
namespace {

constexpr double cycles_per_dram_byte =
    hopper::cycles_per_second * hopper::multiprocessors / hopper::dram_bytes_per_second;

std::uint64_t divided_up(std::uint64_t amount, std::uint64_t by) { return (amount + by - 1) / by; }

}  // namespace

protocol::Occupancy LaunchShape::occupancy() const {
  using Cause = protocol::Occupancy::Cause;
  // A warp's registers come in lots of 256, all from one scheduler's quarter.
  const std::uint64_t warps_for_registers = hopper::registers / hopper::schedulers /
                                            (256 * divided_up(std::max(registers, 1U), 8)) *
                                            hopper::schedulers;
  const std::pair<std::uint64_t, Cause> bounds[] = {
      {hopper::warps_per_multiprocessor / warps(), Cause::full},
      {hopper::most_blocks, Cause::small_blocks},
      {warps_for_registers / warps(), Cause::registers},
      {hopper::shared_bytes / (shared_bytes + hopper::reserved_shared_bytes), Cause::shared_memory},
      {divided_up(blocks, hopper::multiprocessors), Cause::grid}};
  const auto [most, cause] = *std::ranges::min_element(bounds);
  const auto resident = static_cast<std::uint32_t>(std::max<std::uint64_t>(most, 1));
  return {resident, resident * warps(), cause};
}

double Residents::bytes_among(const BufferUse& use) const {
  double bytes = 0;
  for (const auto& [lowest, end] : ranges_) {
    if (lowest < use.end && use.lowest < end) bytes += std::min(end, use.end) - std::max(lowest, use.lowest);
  }
  return std::min(bytes, use.span());
}

void Residents::add(const std::map<emulator::Address, BufferUse>& buffers) {
  constexpr std::size_t most_ranges = 64;
  double bytes = 0;
  for (const auto& entry : buffers) {
    const BufferUse& use = entry.second;
    const double touched = std::min(use.span(), use.bytes_read + use.bytes_written);
    bytes += touched;
    if (touched < use.span() / 2) continue;
    std::erase_if(ranges_,
                  [&](const auto& range) { return range.first >= use.lowest && range.second <= use.end; });
    ranges_.emplace_front(use.lowest, use.end);
  }
  // What streams through has pushed out its own beginning, which is where the next launch starts.
  if (bytes > hopper::l2_bytes_kept) return clear();
  std::size_t kept = 0;
  for (bytes = 0; kept < std::min(ranges_.size(), most_ranges); ++kept) {
    bytes += ranges_[kept].second - ranges_[kept].first;
    if (bytes > hopper::l2_bytes_kept) break;
  }
  ranges_.resize(kept);
}

Load::Load(const Sample& sample, const Residents& residents)
    : shape(sample.shape), occupancy(shape.occupancy()) {
  for (const auto& [where, line] : sample.lines) demand.add(line.demand);
  const auto waves = static_cast<double>(divided_up(blocks_on_the_busiest(), occupancy.blocks));
  double read = 0, waited_for = 0, written = 0, refetched = 0, unwanted = 0;
  for (const auto& [address, use] : sample.buffers) {
    const double cold = use.span() == 0 ? 0 : 1 - residents.bytes_among(use) / use.span();
    const double fetched = cold * std::min(use.bytes_read, use.span());
    dram_bytes += fetched;
    read += use.bytes_read;
    // Blocks that want the same data at the same time all wait for DRAM.
    waited_for += std::max(fetched, cold * use.bytes_read / waves);
    const double stored = std::min(use.bytes_written, use.span()) * cold;
    written += stored;
    unwanted += std::max(0.0, fetched + stored - use.bytes_asked_for);
    if (use.bytes_asked_for < 3 * use.span()) refetched += use.bytes_refetched;
  }
  dram_bytes += std::max(0.0, written - hopper::l2_bytes_left_unwritten) + refetched;
  demand[Limit::dram] = dram_bytes * cycles_per_dram_byte;
  wasted_on_dram = std::min(refetched + unwanted, dram_bytes) * cycles_per_dram_byte;
  demand[Limit::contended_atomics] = sample.contended_cycles * hopper::multiprocessors;

  const double dram_share = read == 0 ? 0 : waited_for / read;
  waiting = sample.waiting.with_dram_share(dram_share);
  waiting_for_memory = waiting - sample.waiting.from_l1;
  const double alone = sample.alone.with_dram_share(dram_share);
  const double working = demand_of_a_wave(1).within_a_multiprocessor();
  if (working > 0) exposed_share = (alone - waiting) / working;
  if (alone > 0) imbalance = sample.longest.with_dram_share(dram_share) / alone;
}

std::uint64_t Load::blocks_on_the_busiest() const {
  return divided_up(shape.blocks, hopper::multiprocessors);
}

Demand Load::demand_of_a_wave(std::uint64_t blocks) const {
  Demand of_a_wave;
  of_a_wave.add(demand, static_cast<double>(blocks) / static_cast<double>(shape.blocks));
  // Idle multiprocessors leave their share of the card to the others.
  const double busy_share = static_cast<double>(shape.blocks) /
                            static_cast<double>(blocks_on_the_busiest() * hopper::multiprocessors);
  for (const Limit limit : {Limit::l2, Limit::dram, Limit::contended_atomics}) of_a_wave[limit] *= busy_share;
  return of_a_wave;
}

double Load::block_alone() const {
  return waiting + exposed_share * demand_of_a_wave(1).within_a_multiprocessor() + hopper::block_turnover +
         hopper::block_turnover_per_warp * shape.warps();
}

double Load::wave(std::uint64_t blocks) const {
  if (blocks == 0) return 0;
  const Demand work = demand_of_a_wave(blocks);
  // Nobody waits for an atomic whose result is not used, and blocks start while others run.
  Demand side_by_side;
  side_by_side[Limit::contended_atomics] = work[Limit::contended_atomics];
  side_by_side[Limit::block_starts] = static_cast<double>(blocks) * hopper::between_block_starts;
  side_by_side[Limit::latency] = overlapped(block_alone(), work.together(Limit::issue, Limit::dram),
                                            demand_of_a_wave(1).within_a_multiprocessor());
  return side_by_side.together(Limit::contended_atomics, Limit::latency);
}

double Load::seconds() const {
  const std::uint64_t blocks = blocks_on_the_busiest(), whole_waves = blocks / occupancy.blocks;
  const double cycles =
      static_cast<double>(whole_waves) * wave(occupancy.blocks) + wave(blocks % occupancy.blocks);
  return std::max(cycles, imbalance * block_alone()) / hopper::cycles_per_second;
}

Demand Load::limits() const {
  const std::uint64_t blocks = blocks_on_the_busiest();
  Demand cycles = demand_of_a_wave(blocks);
  cycles[Limit::block_starts] = static_cast<double>(blocks) * hopper::between_block_starts;
  cycles[Limit::latency] = static_cast<double>(divided_up(blocks, occupancy.blocks)) *
                           (block_alone() - exposed_share * demand_of_a_wave(1).within_a_multiprocessor());
  return cycles;
}

}  // namespace cugrade::model
