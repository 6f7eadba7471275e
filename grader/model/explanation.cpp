#include "model/explanation.hpp"

#include "emulator/observer.hpp"
#include "model/hopper.hpp"

namespace cugrade::model {
namespace {

using protocol::KernelProfile;
using protocol::LineProfile;

/// A change is tried at this scale: four times the work for each thread, say.
constexpr unsigned scale = 4;

double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

class Explainer {
 public:
  Explainer(const Sample& sample, const Load& load, double times, KernelProfile& profile)
      : sample_(sample), load_(load), seconds_(load.seconds()), times_(times), profile_(profile) {}

  void add_lines() {
    // A limit gets a share of the time that grows with the square of how busy it is.
    Demand shares = load_.limits();
    double sum = 0;
    for (double& cycles : shares.cycles) sum += cycles *= cycles;
    for (const auto& [where, line] : sample_.lines) {
      double share = 0;
      for (std::size_t i = 0; i < protocol::limit_count; ++i)
        share += share_of(shares.cycles[i], sum) * part_in(static_cast<Limit>(i), where, line);
      add(line.counts, *where, share * seconds_);
    }
  }

  void add_changes() {
    for (std::size_t i = 0; i < line_remedy_count; ++i) try_on_lines(static_cast<Remedy>(i));
    const LaunchShape& shape = load_.shape;
    using Cause = protocol::Occupancy::Cause;
    if (load_.occupancy.cause == Cause::grid) {
      Load spread = load_;
      const std::uint64_t factor =
          hopper::multiprocessors * hopper::warps_per_multiprocessor / shape.warps() / shape.blocks;
      spread.shape.blocks *= std::max<std::uint64_t>(factor, 2);
      spread.occupancy = spread.shape.occupancy();
      scale_waits(spread, static_cast<double>(shape.blocks) / static_cast<double>(spread.shape.blocks));
      note(Remedy::more_blocks, {}, spread);
    } else if (load_.occupancy.cause == Cause::registers || load_.occupancy.cause == Cause::shared_memory) {
      Load fuller = load_;
      fuller.occupancy.blocks =
          std::min(2 * load_.occupancy.blocks, hopper::warps_per_multiprocessor / shape.warps());
      note(Remedy::raise_occupancy, {}, fuller);
    }
    if (shape.blocks < std::uint64_t{scale} * scale * load_.occupancy.blocks * hopper::multiprocessors)
      return;
    Load longer = load_;
    longer.shape.blocks /= scale;
    longer.waiting += (scale - 1) * (load_.waiting - load_.waiting_for_memory);
    note(Remedy::longer_blocks, {}, longer);
  }

 private:
  /// The line's part of the launch's demand on `limit`.
  double part_in(Limit limit, const SourceLine* where, const LineSample& line) const {
    const auto part = [&](Limit of) { return share_of(line.demand[of], load_.demand[of]); };
    if (limit == Limit::contended_atomics) return where == sample_.contended_line ? 1 : 0;
    if (limit == Limit::dram) return part(Limit::l2);
    if (limit == Limit::block_starts) return part(Limit::issue);
    if (limit != Limit::latency) return part(limit);
    const double for_memory = share_of(load_.waiting_for_memory, load_.waiting);
    return for_memory * part(Limit::latency) + (1 - for_memory) * part(Limit::issue);
  }

  void add(const LineProfile& counts, const SourceLine& where, double seconds) {
    auto line = std::ranges::find(profile_.lines, where, &LineProfile::where);
    if (line == profile_.lines.end()) line = profile_.lines.insert(line, {where});
    line->seconds += times_ * seconds;
    for (const auto total : {&LineProfile::instructions, &LineProfile::active_lanes, &LineProfile::atomics})
      (*line).*total += times_ * counts.*total;
    for (const auto kind : {&LineProfile::global_loads, &LineProfile::global_stores,
                            &LineProfile::shared_loads, &LineProfile::shared_stores}) {
      ((*line).*kind).count += times_ * (counts.*kind).count;
      ((*line).*kind).cost += times_ * (counts.*kind).cost;
      ((*line).*kind).least_cost += times_ * (counts.*kind).least_cost;
    }
    if (!line->global_access) line->global_access = counts.global_access;
    if (!line->shared_access) line->shared_access = counts.shared_access;
  }

  static void scale_waits(Load& load, double factor) {
    load.waiting *= factor;
    load.waiting_for_memory *= factor;
  }

  /// Whether the blocks read data over and over that they could keep closer.
  bool has_reuse_for(Remedy remedy) const {
    double reused = 0, kept = 0;
    for (const auto& [where, line] : sample_.lines) {
      const LineProfile& counts = line.counts;
      const bool is_shared = remedy == Remedy::reuse_registers;
      reused += is_shared ? counts.shared_loads.least_cost : counts.global_loads.least_cost;
      kept += is_shared ? counts.shared_stores.least_cost
                        : line.demand[Limit::link_to_l2] / hopper::link_per_sector_read;
    }
    double asked_for = 0, there = 0;
    for (const auto& [address, use] : sample_.buffers) asked_for += use.bytes_asked_for, there += use.span();
    const bool has_tiles = std::ranges::any_of(
        sample_.lines, [](const auto& entry) { return entry.second.counts.shared_stores.count > 0; });
    return reused > scale * kept ||
           (remedy == Remedy::share_tiles && !has_tiles && asked_for > scale * there);
  }

  Load without(Remedy remedy, const Demand& saving, const SourceLine* only_line) const {
    Load lighter = load_;
    lighter.demand.add(saving, -1);
    for (double& cycles : lighter.demand.cycles) cycles = std::max(cycles, 0.0);
    double fewer_waits = 0;
    if (remedy == Remedy::use_floats || remedy == Remedy::simplify_arithmetic) {
      const double warps = static_cast<double>(load_.shape.blocks) * load_.shape.warps();
      fewer_waits =
          std::min(saving[Limit::latency] / warps, 0.75 * (load_.waiting - load_.waiting_for_memory));
    } else {
      fewer_waits = load_.waiting_for_memory * share_of(saving[Limit::latency], load_.demand[Limit::latency]);
    }
    lighter.waiting -= fewer_waits;
    if (remedy == Remedy::coalesce && saving[Limit::l1] > 0)
      lighter.demand[Limit::dram] -= load_.wasted_on_dram;
    if (remedy == Remedy::combine_atomics && (only_line == nullptr || only_line == sample_.contended_line))
      lighter.demand[Limit::contended_atomics] /= emulator::warp_size;
    return lighter;
  }

  static Demand saving_on(const LineSample& line, Remedy remedy) {
    Demand saving = line.savings[static_cast<std::size_t>(remedy)];
    if (remedy == Remedy::load_ahead)
      saving[Limit::latency] = line.demand[Limit::latency] * (scale - 1) / scale;
    return saving;
  }

  void try_on_lines(Remedy remedy) {
    if ((remedy == Remedy::share_tiles || remedy == Remedy::reuse_registers) && !has_reuse_for(remedy))
      return;
    Demand all;
    std::pair<double, const SourceLine*> best{seconds_, nullptr};
    for (const auto& [where, line] : sample_.lines) {
      const Demand saving = saving_on(line, remedy);
      if (saving.cycles == Demand().cycles) continue;
      all.add(saving);
      if (const double seconds = without(remedy, saving, where).seconds(); seconds < best.first)
        best = {seconds, where};
    }
    if (best.second != nullptr) note(remedy, *best.second, without(remedy, all, nullptr));
  }

  void note(Remedy remedy, const SourceLine& where, const Load& changed) {
    const double saved = times_ * (seconds_ - changed.seconds());
    if (saved <= 0) return;
    auto change = std::ranges::find(profile_.changes, remedy, &protocol::Change::remedy);
    if (change == profile_.changes.end()) change = profile_.changes.insert(change, {remedy, where});
    change->seconds_saved += saved;
  }

  const Sample& sample_;
  const Load& load_;
  double seconds_;
  double times_;
  KernelProfile& profile_;
};

}  // namespace

void explain(const Sample& sample, const Load& load, Multiples times, KernelProfile& profile) {
  if (profile.blocks == 0) {
    profile.blocks = load.shape.blocks;
    profile.threads = load.shape.threads;
    profile.registers = load.shape.registers;
    profile.shared_bytes = load.shape.shared_bytes;
    profile.occupancy = load.occupancy;
  }
  profile.seconds += times.of_work * load.seconds();
  profile.flops += times.of_work * sample.flops;
  profile.dram_bytes += times.of_dram * load.dram_bytes;
  const Demand limits = load.limits();
  for (std::size_t i = 0; i < protocol::limit_count; ++i) {
    const double multiple = static_cast<Limit>(i) == Limit::dram ? times.of_dram : times.of_work;
    profile.busy_seconds[i] += multiple * limits.cycles[i] / hopper::cycles_per_second;
  }
  Explainer explainer(sample, load, times.of_work, profile);
  explainer.add_lines();
  explainer.add_changes();
}

}  // namespace cugrade::model
