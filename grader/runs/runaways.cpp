#include "runs/runaways.hpp"

#include <algorithm>

#include "feedback/endings.hpp"
#include "support/parallel.hpp"

namespace cugrade::runs {
namespace {

/// A loop may be stopped at any of its lines.
constexpr int lines_of_a_loop = 12;

const Execution* cut_off_in(const Record& record) {
  const auto cut = std::ranges::find_if(record.executions, [](const Execution& execution) {
    return execution.outcome.ending == sandbox::Ending::time_limit ||
           execution.outcome.ending == sandbox::Ending::memory_limit ||
           execution.report.stop == protocol::Stop::calls;
  });
  return cut == record.executions.end() ? nullptr : &*cut;
}

bool was_calling(const Execution& cut) {
  return cut.report.stop == protocol::Stop::calls && !cut.report.facts.empty();
}

SourceLine place_of(const Execution& cut) {
  return was_calling(cut) ? cut.report.facts.back().where : cut.last_line;
}

bool exhausted_the_device(const Execution& execution) {
  return !execution.outcome.succeeded() &&
         std::ranges::count(execution.report.facts, FindingKind::limit, &protocol::Fact::kind) > 0;
}

bool took_memory(const Execution& cut) { return cut.outcome.ending == sandbox::Ending::memory_limit; }

bool changes_what_is_seen(const protocol::Experiment& experiment) {
  return experiment.skip_kernels || experiment.omitted || experiment.trace || experiment.variation ||
         experiment.mutating || experiment.luck != protocol::Luck::usual;
}

Spec with(Patience patience, Spec spec) {
  spec.patience = patience;
  return spec;
}

/// The student reads of the rubric's limit, which the first run of that loop did pass.
Record as_after(const Record& full, Record brief) {
  const sandbox::Outcome& ended = full.executions.back().outcome;
  if (ended.ending == sandbox::Ending::memory_limit && full.ran_away() && brief.ran_away() &&
      was_calling(*cut_off_in(brief)))
    brief.failure = full.failure;
  for (Execution& execution : brief.executions) {
    if (execution.outcome.ending != sandbox::Ending::time_limit && !took_memory(execution)) continue;
    execution.outcome.limits = ended.limits;
    if (!brief.ran_away()) continue;
    if (took_memory(execution) && ended.ending == sandbox::Ending::time_limit && full.ran_away()) {
      execution.outcome.ending = ended.ending;
      brief.failure = full.failure;
    } else {
      brief.failure.summary = brief.failure.finding.message =
          feedback::finding_for(execution.outcome).message;
    }
  }
  return brief;
}

/// A loop that allocates may meet either limit first.
bool ended_alike(const Record& full, const Execution& cut) {
  if (was_calling(cut)) return true;
  const Execution* earlier = cut_off_in(full);
  if (earlier == nullptr) return !took_memory(cut);
  if (!took_memory(cut)) return !took_memory(*earlier);
  return took_memory(*earlier) || earlier->outcome.peak_memory_mb > 2 * cut.outcome.peak_memory_mb;
}

}  // namespace

void Runaways::note(const Spec& spec, const Record& full, const SourceLine& where) {
  const Execution* cut = cut_off_in(full);
  const bool ran_away = cut != nullptr || std::ranges::any_of(full.executions, exhausted_the_device);
  if (ran_away) {
    // A program that is killed for its memory may leave no line.
    const bool has_a_place = cut != nullptr && (!took_memory(*cut) || cut->last_line.line != 0);
    found_.push_back({has_a_place ? place_of(*cut) : where, changes_what_is_seen(spec.experiment), full});
    is_only_slow_ = is_only_slow_if_provoked_ = false;
  } else {
    slowness_of(spec) = found_.empty();
  }
}

std::atomic<bool>& Runaways::slowness_of(const Spec& spec) {
  return changes_what_is_seen(spec.experiment) ? is_only_slow_if_provoked_ : is_only_slow_;
}

Record Runaways::run(const Spec& spec, const Make& make) {
  if (spec.patience != Patience::usual || spec.runs_if_large) return make(spec);
  const std::atomic<bool>& is_only_slow = slowness_of(spec);
  if (is_only_slow) {
    Record full = make(spec);
    if (cut_off_in(full) == nullptr) return full;
    const std::lock_guard lock(full_try_);
    note(spec, full, {});
    return full;
  }
  Record brief = make(with(Patience::brief, spec));
  const Execution* cut = cut_off_in(brief);
  if (cut == nullptr) return brief;
  const SourceLine where = place_of(*cut);

  std::unique_lock lock(full_try_, std::try_to_lock);
  // The other tests can have their brief tries during the one long wait.
  if (!lock || found_.empty()) let_the_loop_go_on();
  if (!lock) lock.lock();
  for (const Found& found : found_) {
    const bool is_the_same_loop = ended_alike(found.full, *cut) && found.where.file == where.file &&
                                  std::abs(found.where.line - where.line) <= lines_of_a_loop;
    if (is_the_same_loop && (!found.was_provoked || changes_what_is_seen(spec.experiment)))
      return as_after(found.full, std::move(brief));
  }
  const bool has_hung = std::ranges::count(found_, false, &Found::was_provoked) > 0;
  if (is_only_slow || has_hung) {
    lock.unlock();
    return make(with(has_hung ? Patience::after_a_hang : Patience::usual, spec));
  }
  Record full = make(spec);
  note(spec, full, where);
  return full;
}

}  // namespace cugrade::runs
