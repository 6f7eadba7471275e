#include "emulator/parallel/foreman.hpp"

#include <algorithm>
#include <unordered_map>

#include "emulator/execute/grid.hpp"
#include "emulator/parallel/attempt.hpp"

namespace cugrade::emulator {
namespace {

// Costs are in warp instructions, of which a core does 100,000 in a millisecond.
constexpr std::uint64_t least_shared_cost = 100'000;
constexpr std::uint64_t most_probed_cost = 30'000;
constexpr std::uint64_t cost_of_a_chunk = 10'000;
constexpr std::uint64_t cost_between_requests_for_threads = 2'000'000;
constexpr std::uint64_t chunks_per_thread = 64;
/// After a failure, blocks run in order for at least this many times what it wasted.
constexpr std::uint64_t rest_per_waste = 8;
constexpr unsigned most_doublings_of_a_rest = 8;

/// Tries a block and undoes it. The result is short if the block needs its place in the order.
std::uint64_t cost_of_block(std::uint64_t block, std::uint64_t most_cost, Run& run, Workshop& workshop,
                            std::set<std::uint64_t>& rewritten_buffers) {
  Attempt attempt(run, workshop, rewritten_buffers, false);
  for (;;) {
    attempt.run({.first = block, .end = block + 1, .most_cost = most_cost});
    const std::uint64_t cost = attempt.cost();
    if (!attempt.undo()) return cost;
  }
}

}  // namespace

/// What a kernel's earlier launches have shown.
struct KernelRecord {
  /// 0 if it is not known.
  double cost_per_thread = 0;
  std::set<std::uint64_t> rewritten_buffers;
  unsigned failures_in_a_row = 0;
  unsigned launches_to_rest = 0;
};

struct Foreman::Records {
  Sharing sharing;
  Workshop workshop;
  std::unordered_map<const Kernel*, KernelRecord> kernels;
  std::uint64_t shared_blocks = 0;
};

class Foreman::Job {
 public:
  Job(Records& records, Run& run, Grid& grid)
      : records_(records),
        run_(run),
        grid_(grid),
        past_(records.kernels[&run.kernel]),
        blocks_(run.launch.grid.volume()),
        is_eager_(records.sharing.is_eager) {}

  void run() {
    const auto threads_per_block = static_cast<double>(run_.launch.block.volume());
    if (past_.launches_to_rest > 0) {
      --past_.launches_to_rest;
    } else {
      cost_per_block_ = past_.cost_per_thread != 0 ? past_.cost_per_thread * threads_per_block : probe();
      run_.observers.empty() ? share_in_waves() : share_whole();
    }
    grid_.run_until(blocks_);
    past_.cost_per_thread = static_cast<double>(run_.cost()) / threads_per_block / blocks_;
    records_.shared_blocks += shared_blocks_;
    if (2 * shared_blocks_ >= blocks_) {
      past_.failures_in_a_row = 0;
    } else if (failures_ > 0 && !is_eager_) {
      past_.launches_to_rest = (1U << std::min(past_.failures_in_a_row++, most_doublings_of_a_rest)) - 1;
    }
  }

 private:
  std::size_t threads() const { return std::max<std::size_t>(records_.sharing.threads(), 1); }

  /// Deputies gain even on one thread, since the journal is cheaper than their history of global memory.
  bool may_gain() const { return threads() > 1 || !run_.observers.empty(); }

  bool is_worth_sharing(std::uint64_t blocks) const {
    return blocks > 1 && may_gain() && (is_eager_ || cost_per_block_ * blocks >= least_shared_cost);
  }

  /// Tries the first block, for its cost.
  double probe() {
    if (!may_gain()) return 0;
    const std::uint64_t cost =
        cost_of_block(0, most_probed_cost, run_, records_.workshop, past_.rewritten_buffers);
    return static_cast<double>(cost < most_probed_cost ? cost : least_shared_cost);
  }

  Wave wave_from(std::uint64_t first, std::uint64_t end, const Attempt& attempt) const {
    constexpr std::uint64_t least_chunks_per_thread = 4;
    const std::uint64_t left = end - first, threads_now = std::min<std::uint64_t>(threads(), left);
    const auto wanted = static_cast<std::uint64_t>(cost_of_a_chunk / std::max(cost_per_block_, 1.0));
    const std::uint64_t size =
        std::max<std::uint64_t>(std::min(wanted, left / threads_now / least_chunks_per_thread), 1);
    // A chunk that takes far more than its part of the budget is probably endless, and in order that costs
    // one core and not all.
    const std::uint64_t budget = run_.launch.budget - run_.cost() - attempt.cost();
    const std::uint64_t parts = std::min<std::uint64_t>(left / size, 16);
    return {first, first + std::min(left, size * chunks_per_thread * threads_now), size, threads_now,
            std::min(budget / parts, run_.launch.budget_per_block / 4)};
  }

  void share_whole() {
    const auto can_delegate = [](const Observer* observer) { return observer->can_delegate(); };
    if (!is_worth_sharing(blocks_) || !std::ranges::all_of(run_.observers, can_delegate)) return;
    Attempt attempt(run_, records_.workshop, past_.rewritten_buffers, true);
    while (!passes_whole(attempt)) {
      if (attempt.undo()) continue;
      ++failures_;
      return;
    }
    attempt.keep();
    grid_.skip_to(shared_blocks_ = blocks_);
  }

  bool passes_whole(Attempt& attempt) {
    for (std::uint64_t next = 0; next < blocks_;) {
      const std::uint64_t limit = attempt.needs_first_deputy(next)          ? next + 1
                                  : attempt.needs_first_deputy(blocks_ - 1) ? blocks_ - 1
                                                                            : blocks_;
      const std::optional<std::uint64_t> end = attempt.run(wave_from(next, limit, attempt));
      if (!end) return false;
      next = *end;
      cost_per_block_ = static_cast<double>(attempt.cost()) / next;
      if (cost_per_block_ * blocks_ > static_cast<double>(run_.launch.budget)) return false;
    }
    return true;
  }

  // No attempt outlasts blocks that run in order, since those may free memory.
  void share_in_waves() {
    std::optional<Attempt> attempt;
    while (grid_.next_block() < blocks_ && run_.cost() < run_.launch.budget) {
      if (!is_worth_sharing(blocks_ - grid_.next_block())) {
        attempt.reset();
        run_in_order(0, threads() == 1 ? cost_between_requests_for_threads : least_shared_cost);
        continue;
      }
      if (!attempt) attempt.emplace(run_, records_.workshop, past_.rewritten_buffers, true);
      if (keeps_a_wave(*attempt, blocks_)) continue;
      const std::uint64_t failed_at = attempt->failed_at(), waste = attempt->cost();
      if (attempt->undo()) continue;
      // The blocks before the trouble may well be apart.
      if (is_worth_sharing(failed_at - grid_.next_block()) && !keeps_a_wave(*attempt, failed_at))
        attempt->undo();
      attempt.reset();
      const std::uint64_t rest = std::max(waste, is_eager_ ? 0 : least_shared_cost) * rest_per_waste;
      run_in_order(failed_at + 1, rest << std::min(failures_++, most_doublings_of_a_rest));
    }
  }

  bool keeps_a_wave(Attempt& attempt, std::uint64_t limit) {
    const std::uint64_t first = grid_.next_block();
    const std::optional<std::uint64_t> end = attempt.run(wave_from(first, limit, attempt));
    if (!end) return false;
    cost_per_block_ = static_cast<double>(attempt.cost()) / (*end - first);
    shared_blocks_ += *end - first;
    attempt.keep();
    grid_.skip_to(*end);
    return true;
  }

  /// Up to the block `end`, and then until it has cost so much.
  void run_in_order(std::uint64_t end, std::uint64_t cost) {
    const std::uint64_t first = grid_.next_block(), cost_before = run_.cost();
    grid_.run_until(std::min(std::max(end, first + 1), blocks_));
    grid_.run_until(blocks_, cost_before + cost);
    cost_per_block_ = static_cast<double>(run_.cost() - cost_before) / (grid_.next_block() - first);
  }

  Records& records_;
  Run& run_;
  Grid& grid_;
  KernelRecord& past_;
  const std::uint64_t blocks_;
  const bool is_eager_;
  double cost_per_block_ = 0;
  std::uint64_t shared_blocks_ = 0;
  unsigned failures_ = 0;
};

Foreman::Foreman(Sharing sharing) : records_(std::make_unique<Records>()) {
  records_->sharing = std::move(sharing);
}

Foreman::~Foreman() = default;

std::uint64_t Foreman::shared_blocks() const { return records_->shared_blocks; }

std::uint64_t Foreman::budget_worth_spending(Run& run) {
  // With fewer, the try itself would cost too much.
  constexpr std::uint64_t fewest_blocks = 16;
  constexpr std::uint64_t enough_to_find_a_loop = 1'000'000;
  const std::uint64_t blocks = run.launch.grid.volume(), budget = run.launch.budget;
  if (blocks < fewest_blocks || run.launch.cooperative || budget < enough_to_find_a_loop) return budget;
  const std::uint64_t too_much = std::max<std::uint64_t>((budget + budget / 4) / blocks, 1);
  // No other launch has a say in which buffers are marked, so the cost is the same with any threads.
  std::set<std::uint64_t> rewritten_buffers;
  if (cost_of_block(blocks / 2, too_much, run, records_->workshop, rewritten_buffers) < too_much)
    return budget;
  return enough_to_find_a_loop;
}

void Foreman::run(Run& run) {
  const std::uint64_t blocks = run.launch.grid.volume();
  try {
    Grid grid(run);
    if (run.schedule == Schedule::blocks_in_step && !run.launch.cooperative) return grid.run_in_step();
    if (blocks == 1 || run.launch.cooperative || !records_->sharing.threads) return grid.run_until(blocks);
    Job(*records_, run, grid).run();
  } catch (const LaunchEnded&) {
    // The outcome says why.
  }
}

}  // namespace cugrade::emulator
