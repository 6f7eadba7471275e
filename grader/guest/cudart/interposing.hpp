#pragma once

// The library stands ahead of the C and C++ libraries and defines some of their functions. Each such
// interposer passes the call on untouched unless the run is traced and the call comes from the submission. A
// sleep always lets the device's queued work run first.

#include <dlfcn.h>

#include <utility>

namespace cugrade::guest {

/// Set before the program starts, and never again.
inline bool tracing = false;

/// While one exists, this thread's prints and clock reads are the runtime's own.
class InsideRuntime {
 public:
  InsideRuntime() : was_inside_(std::exchange(inside_, true)) {}
  InsideRuntime(const InsideRuntime&) = delete;
  InsideRuntime& operator=(const InsideRuntime&) = delete;
  ~InsideRuntime() { inside_ = was_inside_; }

  static bool now() { return inside_; }

 private:
  static inline thread_local bool inside_ = false;
  bool was_inside_;
};

}  // namespace cugrade::guest

/// Opens the definition of the library function `symbol`, under a name that the library's headers do not
/// declare: they make some of these functions inline or macros.
#define CUGRADE_INTERPOSE(result, symbol, parameters) \
  result interposed_##symbol parameters asm(#symbol); \
  result interposed_##symbol parameters

/// The definition of `symbol` that an interposer hides.
#define CUGRADE_NEXT(symbol)                                                                              \
  [] {                                                                                                    \
    static const auto next = reinterpret_cast<decltype(&interposed_##symbol)>(dlsym(RTLD_NEXT, #symbol)); \
    return next;                                                                                          \
  }()
