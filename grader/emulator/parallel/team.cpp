#include "emulator/parallel/team.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace cugrade::emulator {

struct Team::Arena {
  explicit Arena(std::size_t count)
      : threads(count),
        permission(tbb::global_control::max_allowed_parallelism, count),
        arena(static_cast<int>(count)) {}

  std::size_t threads;
  /// The caller decides how many there are, and not the library's own count of the cores.
  tbb::global_control permission;
  tbb::task_arena arena;
};

Team::Team() = default;
Team::~Team() = default;

void Team::run(std::size_t threads, const std::function<void(std::size_t)>& work) {
  if (threads == 1) return work(0);
  if (!arena_ || arena_->threads != threads) arena_ = std::make_unique<Arena>(threads);
  arena_->arena.execute([&] {
    tbb::parallel_for(
        std::size_t{0}, threads, [&](std::size_t member) { work(member); }, tbb::simple_partitioner());
  });
}

}  // namespace cugrade::emulator
