#include "emulator/parallel/team.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <csignal>
#include <deque>
#include <system_error>
#include <thread>

namespace cugrade::emulator {

/// A thread that does an arena's tasks for as long as it lasts. The library would start threads itself, but
/// it ends the process if the system refuses one, as on a node that limits each user's threads.
class Helper {
 public:
  explicit Helper(tbb::task_arena& arena) : thread_([this, &arena] { serve(arena); }) {}
  ~Helper() { dismissal_ = {}; }

 private:
  void serve(tbb::task_arena& arena) try {
    sigset_t every_signal;
    sigfillset(&every_signal);
    pthread_sigmask(SIG_BLOCK, &every_signal, nullptr);
    arena.execute([this] { group_.wait(); });
  } catch (const std::bad_alloc&) {
    // The others do its part.
  }

  tbb::task_group group_;
  /// A task that never runs. A thread that waits for it does other tasks meanwhile.
  tbb::task_handle dismissal_ = group_.defer([] {});
  std::jthread thread_;
};

class Team::Arena {
 public:
  explicit Arena(std::size_t threads) : arena_(static_cast<int>(threads), threads) {
    arena_.initialize();
    try {
      while (helpers_.size() + 1 < threads) helpers_.emplace_back(arena_);
    } catch (const std::system_error&) {
      // Fewer only take longer.
    }
  }

  std::size_t size() const { return arena_.max_concurrency(); }

  void run(std::size_t threads, const std::function<void(std::size_t)>& work) {
    arena_.execute([&] { tbb::parallel_for(std::size_t{0}, threads, work, tbb::simple_partitioner()); });
  }

 private:
  tbb::task_arena arena_;
  std::deque<Helper> helpers_;
};

Team::Team() = default;
Team::~Team() = default;

void Team::run(std::size_t threads, const std::function<void(std::size_t)>& work) {
  if (threads == 1) return work(0);
  if (!arena_ || arena_->size() < threads) {
    arena_.reset();
    arena_ = std::make_unique<Arena>(threads);
  }
  arena_->run(threads, work);
}

}  // namespace cugrade::emulator
