#include "guest/worker/launch_counter.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "guest/worker/launch_hooks.hpp"
#include "guest/worker/managed_memory.hpp"
#include "guest/worker/notes.hpp"
#include "guest/worker/transfers.hpp"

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
cudaError_t counted(cudaError_t (*next)(Arguments...), const void* kernel, cudaStream_t stream,
                    Arguments... arguments) {
  upload_managed_memory(stream);
  if (skips_launch_of(kernel)) return cudaSuccess;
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

const void* kernel_in(const cudaKernelNodeParams* node) { return node->func; }

#if CUDART_VERSION >= 12020
const void* kernel_in(const cudaGraphNodeParams* node) {
  return node->type == cudaGraphNodeTypeKernel ? node->kernel.func : nullptr;
}
#endif

// Nothing tells which of a graph's nodes ran. So a kernel counts when it is captured or given to a node, and
// the emulator lists it then too.
cudaError_t note_node(cudaError_t status, const auto* node) {
  if (status == cudaSuccess) count_launch(kernel_in(node));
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

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaKernelNodeParams* work) {
  return note_node(CUGRADE_HIDDEN(cudaGraphAddKernelNode)(node, graph, after, count, work), work);
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* work) {
  return note_node(CUGRADE_HIDDEN(cudaGraphKernelNodeSetParams)(node, work), work);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* work) {
  return note_node(CUGRADE_HIDDEN(cudaGraphExecKernelNodeSetParams)(graph, node, work), work);
}

#if CUDART_VERSION >= 12020
cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* work) {
  return note_node(CUGRADE_HIDDEN(cudaGraphNodeSetParams)(node, work), work);
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,
                                       cudaGraphNodeParams* work) {
  return note_node(CUGRADE_HIDDEN(cudaGraphExecNodeSetParams)(graph, node, work), work);
}
#endif

#if CUDART_VERSION >= 13000
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* work) {
  return note_node(CUGRADE_HIDDEN(cudaGraphAddNode)(node, graph, after, edges, count, work), work);
}
#elif CUDART_VERSION >= 12020
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             size_t count, cudaGraphNodeParams* work) {
  return note_node(CUGRADE_HIDDEN(cudaGraphAddNode)(node, graph, after, count, work), work);
}
#endif

#if CUDART_VERSION >= 12030 && CUDART_VERSION < 13000
cudaError_t cudaGraphAddNode_v2(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* work) {
  return note_node(CUGRADE_HIDDEN(cudaGraphAddNode_v2)(node, graph, after, edges, count, work), work);
}
#endif

}  // extern "C"

}  // namespace cugrade::guest
