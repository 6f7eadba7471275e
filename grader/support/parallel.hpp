#pragma once

#include <cstddef>
#include <functional>

namespace cugrade {

/// The cores that this process may run on, or fewer if its allowance of processor time or memory is small.
std::size_t usable_cores();

constexpr int any_core = -1;

/// Moves this thread to a core, if it can. The scheduler may move it on, and its threads may run anywhere.
void move_to_core(int core);

/// Calls `work(0)` to `work(count - 1)` on at most `threads` threads, the caller's among them.
/// After an exception no new item starts, and the first one is rethrown.
void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

/// For an item of `parallel_for` that is about to wait long: one more thread takes the items that are left.
void let_the_loop_go_on();

}  // namespace cugrade
