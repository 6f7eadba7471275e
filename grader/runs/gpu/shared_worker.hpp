#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runs/session.hpp"

namespace cugrade::runs {

/// A worker with a CUDA context, which is slow to create, for one user at a time.
struct SharedWorker {
  ~SharedWorker() {
    if (worker) worker->dismiss();
  }

  std::mutex in_use;
  /// Null before its first use and after a crash.
  std::unique_ptr<Worker> worker;

  /// Each load keeps a descriptor, and whatever its test leaked.
  void retire_if_worn() {
    if (worker && worker->loads() >= 64) worker.reset();
  }

  /// Starts creating the context, unless that was done.
  void warm_up(const Options& options) {
    const std::unique_lock lock(in_use, std::try_to_lock);
    if (lock && !worker) worker = std::make_unique<Worker>(options);
  }
};

/// One of each kind for each card, shared by all the grades of this process.
template <class Kind>
Kind& lasting_worker_on(const toolchain::Card& card) {
  static std::mutex adding;
  static std::map<std::string, Kind> workers;
  const std::lock_guard lock(adding);
  return workers[card.uuid];
}

/// After a run that did not pass: what a second opinion needs to know of the card. Hold `shared.in_use`.
inline void note_the_card(Record& record, SharedWorker& shared, const toolchain::Card& card,
                          const Subject& subject) {
  if (record.passed()) return;
  record.ran_older_code = card.compute_capability < subject.facts().architecture;
  const bool is_a_wrong_value = record.failed() && !record.failure.is_fault && !record.ran_main &&
                                record.failure.finding.kind != FindingKind::compile_error;
  if (is_a_wrong_value && shared.worker) record.card = shared.worker->card_now();
}

}  // namespace cugrade::runs
