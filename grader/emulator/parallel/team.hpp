#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace cugrade::emulator {

/// Threads that share work through oneTBB. None is started until there is work for it.
class Team {
 public:
  Team();
  ~Team();

  /// Calls `work(0)` to `work(threads - 1)`, at once as far as threads can be had, and waits for them all.
  void run(std::size_t threads, const std::function<void(std::size_t)>& work);

 private:
  class Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace cugrade::emulator
