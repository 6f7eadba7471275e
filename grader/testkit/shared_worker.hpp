#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "worker/worker.hpp"

namespace cugrade::testkit {

/// A worker with a CUDA context, which is slow to create, for one user at a time.
struct SharedWorker {
  ~SharedWorker() {
    if (worker) worker->dismiss();
  }

  std::mutex in_use;
  /// Null before its first use and after a crash.
  std::unique_ptr<worker::Worker> worker;

  /// Each load keeps a descriptor, and whatever its test leaked.
  void retire_if_worn() {
    if (worker && worker->loads() >= 64) worker.reset();
  }

  /// Starts creating the context, unless that was done.
  void warm_up(const worker::Options& options) {
    const std::unique_lock lock(in_use, std::try_to_lock);
    if (lock && !worker) worker = std::make_unique<worker::Worker>(options);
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

}  // namespace cugrade::testkit
