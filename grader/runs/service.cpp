#include "runs/service.hpp"

#include <algorithm>
#include <memory>

#include "support/parallel.hpp"

namespace cugrade::runs {

const Record& Service::run(const Spec& spec) {
  const std::string key = spec.key();
  std::shared_future<Record> record;
  {
    const std::lock_guard lock(mutex_);
    auto& known = records_[key];
    if (!known.valid())
      known = std::async(std::launch::deferred, [this, spec] { return runner_.perform(spec, *this); });
    record = known;
  }
  return record.get();
}

void Service::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  // Nobody waits for a thread, since the runs that hold them may be waiting for this one.
  std::unique_lock lock(mutex_);
  const std::size_t borrowed = std::min(spare_threads_, std::max<std::size_t>(count, 1) - 1);
  spare_threads_ -= borrowed;
  lock.unlock();
  const std::shared_ptr<void> give_back(nullptr, [&](void* /*nothing*/) {
    lock.lock();
    spare_threads_ += borrowed;
  });
  parallel_for(count, 1 + borrowed, work);
}

}  // namespace cugrade::runs
