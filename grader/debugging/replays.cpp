#include "debugging/replays.hpp"

#include <algorithm>

#include "runs/emulated/budget.hpp"

namespace cugrade::debugging {
namespace {

constexpr std::uint32_t accesses_of_a_small_test = 2000;
/// In warp instructions: enough to see how an endless kernel begins, or to finish one that a fault ended.
constexpr std::uint64_t spare_budget = 200'000;

std::uint64_t budget_to_replay(const runs::Record& record) {
  return spare_budget + (spent_budget(record) ? 0 : 2 * instructions_in(record));
}

trail::Trail trail_in(const runs::Record& record) {
  return record.executions.empty() ? trail::Trail() : trail::decode(record.executions.back().report.trail);
}

std::string printed_in(const runs::Record& record) {
  if (record.executions.empty()) return "";
  const sandbox::Outcome& outcome = record.executions.back().outcome;
  const bool ends_a_line = outcome.output.empty() || outcome.output.ends_with('\n');
  return outcome.output + (ends_a_line ? "" : "\n") + outcome.errors;
}

}  // namespace

Replays::Replays(const Bench& bench, const Trial& trial)
    : service_(bench.context().runs), spec_(bench.context().spec_for(trial.record.test)) {
  spec_.experiment.instruction_budget = budget_to_replay(trial.record);
  spec_.runs_if_large = !trial.record.executions.empty();
  if (trial.record.timed_out()) spec_.patience = runs::Patience::after_a_hang;
  if (trial.is_from_the_card) spec_.manner = runs::Manner::on_card;
  const runs::Record& first =
      run({.threads = protocol::Focus::Threads::all, .most_accesses = accesses_of_a_small_test});
  record_ = &first;
  transcript_ = first.transcript ? first.transcript : std::make_shared<runs::Transcript>();
  printed_ = printed_in(trial.is_from_the_card ? first : trial.record);
  is_printing_cut_ =
      !first.executions.empty() && first.executions.back().outcome.ending == sandbox::Ending::output_limit;
  trails_.push_back(trail_in(first));
}

const runs::Record& Replays::run(const protocol::Focus& focus) {
  runs::Spec spec = spec_;
  spec.experiment.focus = focus;
  return service_.run(spec);
}

const trail::Trail& Replays::with(const protocol::Focus& focus) {
  if (outline().has_all_accesses || outline().launches.empty()) return outline();
  return trails_.emplace_back(trail_in(run(focus)));
}

std::optional<std::vector<trail::Access>> Replays::writes_to(const trail::Cell& cell,
                                                             std::optional<trail::BlockOfLaunch> block) {
  const trail::Trail& trail = with({.block = block, .cells = {cell}, .only_their_writes = true});
  if (!trail.has_all_accesses) return std::nullopt;
  std::vector<trail::Access> writes;
  std::ranges::copy_if(trail.accesses, std::back_inserter(writes), [&](const trail::Access& access) {
    return access.writes() && reaches(access, cell, block);
  });
  return writes;
}

bool reaches(const trail::Access& access, const trail::Cell& cell,
             const std::optional<trail::BlockOfLaunch>& block) {
  return access.value.cell.overlaps(cell) && (!cell.is_shared || access.block == block);
}

}  // namespace cugrade::debugging
