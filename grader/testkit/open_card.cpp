#include "testkit/open_card.hpp"

#include "support/errors.hpp"
#include "testkit/shared_worker.hpp"

namespace cugrade::testkit {
namespace {

struct CardKeeper : SharedWorker {};

}  // namespace

void keep_open(const toolchain::Card& card) {
  auto& keeper = lasting_worker_on<CardKeeper>(card);
  const std::lock_guard lock(keeper.in_use);
  if (keeper.worker) return;
  try {
    keeper.worker = std::make_unique<worker::Worker>(
        worker::Options{.card = card, .author = sandbox::Author::user, .check_card = false});
    keeper.worker->open_card();
  } catch (const GraderError&) {
    // It only saves time, so its failure must cost no points.
    keeper.worker.reset();
  }
}

}  // namespace cugrade::testkit
