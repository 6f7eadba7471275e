#include "testkit/open_card.hpp"

#include <map>

#include "support/errors.hpp"
#include "testkit/shared_worker.hpp"

namespace cugrade::testkit {

void keep_open(const toolchain::Card& card) {
  static std::mutex adding;
  static std::map<std::string, SharedWorker> keepers;
  const std::lock_guard lock(adding);
  std::unique_ptr<worker::Worker>& keeper = keepers[card.uuid].worker;
  if (keeper) return;
  try {
    keeper = std::make_unique<worker::Worker>(
        worker::Options{.card = card, .author = sandbox::Author::user, .check_card = false});
    keeper->open_card();
  } catch (const GraderError&) {
    // It only saves time, so its failure must cost no points.
    keeper.reset();
  }
}

}  // namespace cugrade::testkit
