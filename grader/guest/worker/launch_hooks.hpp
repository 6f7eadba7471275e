#pragma once

// Stands before the runtime's launch functions. Each definition here calls
// `hook(next, kernel, stream, arguments...)`, which passes the arguments on to `next`.

#include <cuda_runtime_api.h>
#include <dlfcn.h>

/// The definition of the function `name` that ours hides.
#define CUGRADE_HIDDEN(name)                                                               \
  [] {                                                                                     \
    static const auto next = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name)); \
    return next;                                                                           \
  }()

// Each function has a twin for programs built with --default-stream per-thread.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists
#define CUGRADE_HOOK(hook, name, parameters, kernel, stream, ...)                                            \
  extern "C" cudaError_t name parameters { return hook(CUGRADE_HIDDEN(name), kernel, stream, __VA_ARGS__); } \
  extern "C" cudaError_t name##_ptsz parameters {                                                            \
    return hook(CUGRADE_HIDDEN(name##_ptsz), kernel, stream == nullptr ? cudaStreamPerThread : stream,       \
                __VA_ARGS__);                                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define CUGRADE_HOOK_PLAIN_LAUNCH(hook, name)                                                         \
  CUGRADE_HOOK(                                                                                       \
      hook, name,                                                                                     \
      (const void* kernel, dim3 grid, dim3 block, void** values, size_t shared, cudaStream_t stream), \
      kernel, stream, kernel, grid, block, values, shared, stream)

#define CUGRADE_HOOK_KERNEL_LAUNCHES(hook)                                                                  \
  CUGRADE_HOOK_PLAIN_LAUNCH(hook, cudaLaunchKernel)                                                         \
  CUGRADE_HOOK_PLAIN_LAUNCH(hook, __cudaLaunchKernel)                                                       \
  CUGRADE_HOOK_PLAIN_LAUNCH(hook, cudaLaunchCooperativeKernel)                                              \
  CUGRADE_HOOK(hook, cudaLaunchKernelExC,                                                                   \
               (const cudaLaunchConfig_t* shape, const void* kernel, void** values), kernel, shape->stream, \
               shape, kernel, values)
