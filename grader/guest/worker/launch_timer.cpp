// Preloaded into a worker that times a whole program's kernels. It stands before the runtime's launch
// functions, runs each launch alone from a cold cache, and adds its time to the Notes.

#include <cuda_runtime_api.h>

#include <mutex>

#include "guest/worker/launch_hooks.hpp"
#include "guest/worker/notes.hpp"
#include "guest/worker/stopwatch.hpp"

namespace cugrade::guest {
namespace {

std::recursive_mutex one_launch;
void* flush_memory = nullptr;
bool inside_launch = false;

bool runs_now(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &status) == cudaSuccess && status == cudaStreamCaptureStatusNone;
}

template <class... Arguments>
cudaError_t timed(cudaError_t (*next)(Arguments...), const void* /*kernel*/, cudaStream_t stream,
                  Arguments... arguments) {
  const std::lock_guard lock(one_launch);
  if (inside_launch || !runs_now(stream)) return next(arguments...);
  static const std::size_t bytes = flush_bytes();
  if (flush_memory == nullptr) cudaMalloc(&flush_memory, bytes);
  const Stopwatch stopwatch(stream);
  cudaDeviceSynchronize();
  // The launch queues behind this, which also hides the cost of launching.
  cudaMemsetAsync(flush_memory, 0, bytes, stream);
  stopwatch.start();
  inside_launch = true;
  const cudaError_t status = next(arguments...);
  inside_launch = false;
  stopwatch.stop();
  shared_notes().kernel_seconds += stopwatch.seconds();
  return status;
}

}  // namespace

CUGRADE_HOOK_KERNEL_LAUNCHES(timed)
CUGRADE_HOOK(timed, cudaGraphLaunch, (cudaGraphExec_t graph, cudaStream_t stream), nullptr, stream, graph,
             stream)

extern "C" cudaError_t cudaDeviceReset() {
  const std::lock_guard lock(one_launch);
  flush_memory = nullptr;
  return CUGRADE_HIDDEN(cudaDeviceReset)();
}

}  // namespace cugrade::guest
