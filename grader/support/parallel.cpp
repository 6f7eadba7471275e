#include "support/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "support/allowance.hpp"
#include "support/errors.hpp"

namespace cugrade {
namespace {

class Loop {
 public:
  static inline thread_local Loop* innermost = nullptr;

  Loop(std::size_t count, const std::function<void(std::size_t)>& work) : count_(count), work_(work) {}

  void run(std::size_t threads) {
    for (std::size_t i = 1; i < std::min(count_, threads); ++i) add_helper();
    take_items();
    // A helper is added only while items are left, so the list is now whole.
    std::unique_lock lock(adding_);
    std::vector<std::jthread> helpers = std::move(helpers_);
    lock.unlock();
    helpers.clear();
    if (failure_) std::rethrow_exception(failure_);
  }

  void add_helper() try {
    const std::lock_guard lock(adding_);
    if (next_ < count_) helpers_.emplace_back([this] { take_items(); });
  } catch (const std::system_error&) {
    // The user is at a limit on threads. Fewer only take longer.
  }

 private:
  void take_items() {
    Loop* const outer = std::exchange(innermost, this);
    try {
      for (std::size_t item = next_++; item < count_; item = next_++) work_(item);
    } catch (...) {
      next_ = count_;
      std::call_once(failed_, [&] { failure_ = std::current_exception(); });
    }
    innermost = outer;
  }

  std::size_t count_;
  const std::function<void(std::size_t)>& work_;
  std::atomic<std::size_t> next_ = 0;
  std::once_flag failed_;
  std::exception_ptr failure_;
  std::mutex adding_;
  std::vector<std::jthread> helpers_;
};

}  // namespace

std::size_t usable_cores() {
  cpu_set_t cores;
  checked(sched_getaffinity(0, sizeof cores, &cores), "count the cores");
  static const Allowance allowance = read_allowance();
  return allowance.jobs_on(CPU_COUNT(&cores));
}

void move_to_core(int core) {
  cpu_set_t allowed, one;
  if (core == any_core || core == sched_getcpu() || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  CPU_ZERO(&one);
  CPU_SET(core, &one);
  if (sched_setaffinity(0, sizeof one, &one) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}

void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work) {
  Loop(count, work).run(threads);
}

void let_the_loop_go_on() {
  if (Loop::innermost != nullptr) Loop::innermost->add_helper();
}

}  // namespace cugrade
