#include "guest/worker/thread_names.hpp"

#include <pthread.h>

#include <cerrno>
#include <new>

#include "guest/worker/launch_hooks.hpp"

namespace cugrade::guest {
namespace {

thread_local std::uint64_t own_name = 0;
thread_local std::uint64_t threads_started = 0;

struct ThreadStart {
  void* (*function)(void*);
  void* argument;
  std::uint64_t name;
};

/// Scatters the names, so that a thread can number things from its own without meeting another's.
std::uint64_t name_of_next_thread() {
  const std::uint64_t product = (own_name + ++threads_started) * 0x9e3779b97f4a7c15;
  return (product ^ product >> 32) * 0xd6e8feb86659fd93;
}

void* start_named(void* owned) {
  const ThreadStart start = *static_cast<ThreadStart*>(owned);
  delete static_cast<ThreadStart*>(owned);
  own_name = start.name;
  return start.function(start.argument);
}

}  // namespace

std::uint64_t thread_name() { return own_name; }

}  // namespace cugrade::guest

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved names
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                              void* argument) noexcept {
  using namespace cugrade::guest;
  auto* const start = new (std::nothrow) ThreadStart{function, argument, name_of_next_thread()};
  if (start == nullptr) return EAGAIN;
  const int error = CUGRADE_HIDDEN(pthread_create)(thread, attributes, start_named, start);
  if (error != 0) delete start;
  return error;
}
