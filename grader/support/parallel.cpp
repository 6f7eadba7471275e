#include "support/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "support/allowance.hpp"
#include "support/errors.hpp"

namespace cugrade {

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
  std::atomic<std::size_t> next = 0;
  std::once_flag failed;
  std::exception_ptr failure;
  const auto take_items = [&] {
    try {
      for (std::size_t item = next++; item < count; item = next++) work(item);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < std::min(count, threads)) helpers.emplace_back(take_items);
    } catch (const std::system_error&) {
      // The user is at a limit on threads. Fewer only take longer.
    }
    take_items();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cugrade
