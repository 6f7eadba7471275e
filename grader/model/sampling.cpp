#include "model/sampling.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/execute/access.hpp"
#include "model/loop_skipper.hpp"
#include "model/traffic.hpp"
#include "model/warp_clock.hpp"

namespace cugrade::model {
namespace {

using namespace emulator;

// In the emulator's warp instructions.
constexpr std::uint64_t longest_block = 1'500'000;
constexpr std::uint64_t enough_for_a_launch = 60'000;
constexpr std::uint64_t most_inner_blocks = 6;

class Sampler : public Observer {
 public:
  Sampler(Device& device, const Kernel& kernel, const MachineCode& code, const Launch& launch,
          Overwritten& overwritten, bool may_skip)
      : device_(device),
        kernel_(kernel),
        code_(code),
        launch_(launch),
        overwritten_(overwritten),
        may_skip_(may_skip),
        sample_{shape_of(kernel, launch)},
        traffic_(kernel, launch, device.memory(), sample_),
        warps_(sample_.shape.warps()),
        tallies_(code.steps().size()) {}

  // The first block and the last are often special, and they show how far the launch reaches in each buffer.
  Sample run() && {
    const std::uint64_t blocks = launch_.grid.volume();
    run_block(0, 1);
    const std::uint64_t inner = std::max<std::uint64_t>(blocks, 2) - 2;
    const std::uint64_t count =
        std::min({inner, most_inner_blocks, 1 + enough_for_a_launch / (sample_.instructions_sampled + 1)});
    for (std::uint64_t i = 0; i < count; ++i) {
      // An irrational place in each share of the grid, so as not to fall on the edge of a row.
      const double share = static_cast<double>(inner) / static_cast<double>(count);
      run_block(1 + static_cast<std::uint64_t>(share * (static_cast<double>(i) + 0.381966)), share);
    }
    if (blocks > 1) run_block(blocks - 1, 1);
    for (std::size_t id = 0; id < tallies_.size(); ++id) add_to_its_line(code_.steps()[id], tallies_[id]);
    traffic_.find_contention();
    return std::move(sample_);
  }

  void function_entered(const Actor& actor) override { actor.state->is_traced = true; }

  void stepping(const Actor& actor) override {
    const Step& step = code_.steps()[actor.instruction];
    WarpState& warp = warps_[actor.warp];
    if (step.starts != nullptr) {
      warp.loops.enter(step, *actor.state, actor.lanes);
      sample_.warp_instructions += step.starts->length * warp.loops.weight() * block_weight_;
    }
    const double weight = warp.loops.weight();
    Tally& tally = tallies_[actor.instruction];
    if (tally.line == nullptr) tally.line = &sample_.lines[actor.line];
    tally.executions += weight * block_weight_;
    tally.lanes +=
        weight * block_weight_ * (actor.lanes == all_lanes ? warp_size : std::popcount(actor.lanes));
    phase_[Limit::issue] += weight * step.cost.instructions / hopper::schedulers;
    phase_[step.cost.unit] += weight * step.cost.unit_cycles;
    warp.clock.issue(step);
    if (step.cost.branches) warp.clock.branch(hopper::branch, weight);
    if (step.ends_loop != nullptr) warp.loops.compare(step, *actor.state, actor.lanes);
    if (step.ends != nullptr) end_basic_block(step, warp, *actor.state);
    // An atomic is reported only when it is over.
    if (step.code->access.ordering > Ordering::is_volatile && step.code->access.element_size != 0)
      keep_targets(actor);
  }

  void accessed(const MemoryAccess& access) override {
    if (access.kind == AccessKind::store && access.space == Space::global) {
      for (const unsigned lane : each_lane(access.actor.lanes))
        overwritten_.keep(device_.memory(), access.addresses[lane], access.size);
    }
    if (access.purpose == Purpose::copy_landed || access.purpose == Purpose::memory_barrier) return;
    const Step& step = code_.steps()[access.actor.instruction];
    WarpState& warp = warps_[access.actor.warp];
    Tally& tally = tallies_[access.actor.instruction];
    if (tally.line == nullptr || access.size > widest_access) return;
    const double weight = warp.loops.weight();
    const Traffic::Served served = traffic_.serve(access, step, weight, *tally.line);
    phase_.add(served.demand, weight);
    tally.line->demand.add(served.demand, weight * block_weight_);
    if (access.kind != AccessKind::store) warp.clock.load(step, served.latency);
    if (access.kind != AccessKind::load && access.space != Space::shared) warp.clock.store();
    if (access.purpose == Purpose::copy_started) warp.clock.copy_in(step);
    if (!served.is_merged) return;
    warp.clock.take_back(step);
    phase_[Limit::issue] -= weight * step.cost.instructions / hopper::schedulers;
    tally.merged += weight * block_weight_;
  }

  void barrier_completed(std::uint64_t /*block*/) override { end_phase(); }

 private:
  struct WarpState {
    WarpClock clock;
    LoopSkipper loops;
  };

  /// Of one instruction, over the whole grid.
  struct Tally {
    LineSample* line = nullptr;
    double executions = 0;
    double lanes = 0;
    double merged = 0;
  };

  void run_block(std::uint64_t index, double weight) {
    if (sample_.ending != Ending::finished) return;
    block_weight_ = weight;
    traffic_.start_block(weight);
    for (WarpState& warp : warps_) {
      warp.clock.start_warp(code_.register_count());
      warp.loops.start_warp(may_skip_);
    }
    waiting_ = alone_ = {};
    const Outcome outcome = device_.sample(kernel_, launch_, index, *this);
    end_phase();
    sample_.instructions_sampled += outcome.warp_instructions;
    sample_.ending = outcome.ending;
    const double share = weight / static_cast<double>(sample_.shape.blocks);
    sample_.waiting = sample_.waiting + waiting_ * share;
    sample_.alone = sample_.alone + alone_ * share;
    sample_.longest.raise_to(alone_);
  }

  static void end_basic_block(const Step& step, WarpState& warp, Warp& state) {
    warp.loops.leave(*step.ends, state);
    if (!step.is_a_branch) return;
    if (step.loop != nullptr && (warp.loops.iteration() + 1) % step.loop->unrolling != 0) return;
    if (step.code->guard != false_slot) warp.clock.await_predicate();
    warp.clock.branch(step.ends->exit == Exit::barrier ? hopper::barrier : hopper::branch,
                      warp.loops.weight());
  }

  /// From barrier to barrier, a block waits for its slowest warp, and its warps queue behind one another.
  void end_phase() {
    Times now, slowest;
    for (WarpState& warp : warps_) {
      now.raise_to(warp.clock.now());
      slowest.raise_to(warp.clock.take_elapsed());
    }
    for (WarpState& warp : warps_) warp.clock.wait_until(now);
    const double working = phase_.within_a_multiprocessor();
    const double own = phase_[Limit::issue] * hopper::schedulers / static_cast<double>(warps_.size());
    waiting_ = waiting_ + slowest;
    alone_ =
        alone_ + Times{overlapped(slowest.from_dram, working, own), overlapped(slowest.from_l2, working, own),
                       overlapped(slowest.from_l1, working, own)};
    phase_ = {};
  }

  void keep_targets(const Actor& actor) {
    const AccessForm& form = actor.code->access;
    const Addresses addresses = addresses_of(*actor.state, *actor.code);
    for (const unsigned lane : each_lane(actor.state->enabled(*actor.code, actor.lanes))) {
      const auto [space, address] = resolved(form.space, addresses[lane]);
      if (space == Space::global) overwritten_.keep(device_.memory(), address, form.size());
    }
  }

  void add_to_its_line(const Step& step, const Tally& tally) {
    if (tally.line == nullptr) return;
    LineSample& line = *tally.line;
    const double instructions = (tally.executions - tally.merged) * step.cost.instructions;
    const double active_share = tally.lanes / tally.executions / warp_size;
    line.counts.instructions += instructions;
    line.counts.active_lanes += instructions * active_share * warp_size;
    sample_.flops += tally.lanes * step.cost.flops;
    Demand demand;
    demand[Limit::issue] = instructions / hopper::schedulers;
    demand[step.cost.unit] += tally.executions * step.cost.unit_cycles;
    line.demand.add(demand);
    line.saving(Remedy::fill_warps).add(demand, 1 - active_share);
    // The waits for the long sequences go too.
    demand[Limit::latency] = tally.executions * step.cost.latency;
    if (Opcode{step.code->opcode}.has(".f64") && step.cost.unit != Limit::issue) {
      line.saving(Remedy::use_floats).add(demand, 0.75);
    } else if (step.cost.instructions > 8) {
      line.saving(Remedy::simplify_arithmetic).add(demand, 0.75);
    }
  }

  Device& device_;
  const Kernel& kernel_;
  const MachineCode& code_;
  const Launch& launch_;
  Overwritten& overwritten_;
  bool may_skip_;
  Sample sample_;
  Traffic traffic_;
  std::vector<WarpState> warps_;
  std::vector<Tally> tallies_;
  // Of the block that is running.
  double block_weight_ = 1;
  Demand phase_;
  Times waiting_, alone_;
};

}  // namespace

std::span<std::byte> Overwritten::bytes_at(Address address) {
  if (address - window_.address >= window_.size) window_ = memory_->window(address);
  const Address offset = address - window_.address;
  if (offset >= window_.size) return {};
  return {window_.bytes + offset, window_.size - offset};
}

void Overwritten::keep(Memory& memory, Address address, std::size_t size) {
  memory_ = &memory;
  const std::span<std::byte> place = bytes_at(address);
  if (place.empty()) return;
  Piece& piece = pieces_.emplace_back(Piece{address});
  piece.size = std::min({size, place.size(), piece.bytes.size()});
  std::memcpy(piece.bytes.data(), place.data(), piece.size);
}

void Overwritten::restore() {
  for (window_ = {}; !pieces_.empty(); pieces_.pop_back()) {
    const Piece& piece = pieces_.back();
    if (const std::span<std::byte> place = bytes_at(piece.address); !place.empty())
      std::memcpy(place.data(), piece.bytes.data(), piece.size);
  }
}

LaunchShape shape_of(const Kernel& kernel, const Launch& launch) {
  return {launch.grid.volume(), static_cast<std::uint32_t>(launch.block.volume()), kernel.registers,
          kernel.static_shared_bytes + launch.dynamic_shared_bytes};
}

Sample sample_launch(Device& device, const Kernel& kernel, const MachineCode& code, Launch launch,
                     Overwritten& overwritten) {
  launch.budget = longest_block;
  launch.services = nullptr;
  Sample sample = Sampler(device, kernel, code, launch, overwritten, true).run();
  if (sample.ending == Ending::finished || sample.ending == Ending::budget_spent) return sample;
  // What the skipped iterations left undone may be the cause.
  overwritten.restore();
  return Sampler(device, kernel, code, launch, overwritten, false).run();
}

}  // namespace cugrade::model
