#include "runs/gpu/keeper.hpp"

#include "runs/gpu/shared_worker.hpp"
#include "support/errors.hpp"

namespace cugrade::runs {

void keep_open(const toolchain::Card& card) {
  struct Keeper : SharedWorker {};
  auto& keeper = lasting_worker_on<Keeper>(card);
  const std::lock_guard lock(keeper.in_use);
  if (keeper.worker) return;
  try {
    keeper.worker =
        std::make_unique<Worker>(Options{.card = card, .author = sandbox::Author::user, .check_card = false});
    keeper.worker->open_card();
  } catch (const GraderError&) {
    // It only saves time, so its failure must cost no points.
    keeper.worker.reset();
  }
}

}  // namespace cugrade::runs
