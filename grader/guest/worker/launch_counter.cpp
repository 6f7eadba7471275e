#include "guest/worker/launch_counter.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "guest/worker/launch_hooks.hpp"
#include "guest/worker/notes.hpp"

namespace cugrade::guest {
namespace {

struct LaunchCounter {
  std::mutex mutex;
  /// By stub, and by handle.
  std::unordered_map<const void*, const char*> names;
  /// Those in the Notes, in their order.
  std::vector<const char*> listed;
};

// Never destroyed, since a submission's own destructors may launch.
LaunchCounter& launch_counter() {
  static auto* const only = new LaunchCounter;
  return *only;
}

void count_launch(const void* kernel) {
  auto& [mutex, names, listed] = launch_counter();
  const std::lock_guard lock(mutex);
  const auto known = names.find(kernel);
  if (known == names.end()) return;
  protocol::Notes& notes = shared_notes();
  const std::size_t index = std::ranges::find(listed, known->second) - listed.begin();
  if (index == std::size(notes.kernels)) return;
  protocol::Notes::Kernel& entry = notes.kernels[index];
  if (index == listed.size()) {
    entry = {};
    std::string_view(known->second).copy(entry.name, sizeof entry.name);
    listed.push_back(known->second);
    notes.kernel_count = listed.size();
  }
  ++entry.launches;
}

template <class... Arguments>
cudaError_t counted(cudaError_t (*next)(Arguments...), const void* kernel, cudaStream_t /*stream*/,
                    Arguments... arguments) {
  const cudaError_t status = next(arguments...);
  if (status == cudaSuccess) count_launch(kernel);
  return status;
}

cudaError_t note_handle(cudaError_t status, const cudaKernel_t* handle, const void* stub) {
  auto& [mutex, names, listed] = launch_counter();
  const std::lock_guard lock(mutex);
  if (status == cudaSuccess && names.contains(stub)) names[*handle] = names.at(stub);
  return status;
}

}  // namespace

void count_launches_afresh() {
  const std::lock_guard lock(launch_counter().mutex);
  launch_counter().listed.clear();
  shared_notes().kernel_count = 0;
}

CUGRADE_HOOK_KERNEL_LAUNCHES(counted)

extern "C" {

void __cudaRegisterFunction(void** binary, const char* stub, char* device_function, const char* name,
                            int thread_limit, uint3* thread, uint3* block, dim3* block_shape,
                            dim3* grid_shape, int* warp_size) {
  // The worker has kernels of its own.
  if (!std::string_view(name).starts_with("_ZN7cugrade")) {
    const std::lock_guard lock(launch_counter().mutex);
    launch_counter().names[stub] = name;
  }
  CUGRADE_HIDDEN(__cudaRegisterFunction)
  (binary, stub, device_function, name, thread_limit, thread, block, block_shape, grid_shape, warp_size);
}

cudaError_t __cudaGetKernel(cudaKernel_t* handle, const void* stub) {
  return note_handle(CUGRADE_HIDDEN(__cudaGetKernel)(handle, stub), handle, stub);
}

cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* stub) {
  return note_handle(CUGRADE_HIDDEN(cudaGetKernel)(handle, stub), handle, stub);
}

}  // extern "C"

}  // namespace cugrade::guest
