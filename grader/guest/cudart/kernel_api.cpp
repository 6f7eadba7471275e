// The API's launches and its questions about kernels, and the calls through which nvcc's code registers them.
//
// `kernel<<<shape>>>(arguments)` pushes the shape, then calls a stub that pops it and launches. The stub's
// own lines say nothing of where the program launched, so the push takes the stack for the launch.

#include "guest/cudart/kernel_api.hpp"

#include <array>
#include <cstring>
#include <mutex>
#include <span>
#include <unordered_map>

#include "guest/cudart/call.hpp"
#include "guest/cudart/fatbin.hpp"
#include "guest/cudart/own_time.hpp"
#include "guest/cudart/stand_ins.hpp"

namespace cugrade::guest {
namespace {

using protocol::AddSymbol;
using protocol::AskKernel;

struct PushedLaunch {
  cudaLaunchConfig_t shape;
  protocol::HostStack stack;
};

// A stack, since a launch's arguments may come from a function that launches.
thread_local std::vector<PushedLaunch> pushed_launches;
thread_local std::optional<protocol::HostStack> stack_of_popped_launch;

struct KnownKernel {
  const char* name = nullptr;
  /// The offset and size of each, once the device has said.
  std::optional<std::vector<std::array<std::uint64_t, 2>>> parameters;
};

std::mutex kernels_mutex;

KnownKernel& known_kernel(const void* stub) {
  static std::unordered_map<const void*, KnownKernel> kernels;
  return kernels[stub];
}

cudaError_t launch(const void* stub, const cudaLaunchConfig_t& shape, void** arguments,
                   bool cooperative = false) {
  std::optional<protocol::HostStack> stack = std::exchange(stack_of_popped_launch, {});
  if (InsideRuntime::now()) return returned(cudaErrorNotPermitted);
  const OwnTimeOut time_out;
  if (!stack) stack = host_stack();
  const auto extent_of = [](dim3 size) { return protocol::Extent{size.x, size.y, size.z}; };
  protocol::Launch command{address_of(stub),
                           {extent_of(shape.gridDim), extent_of(shape.blockDim), shape.dynamicSmemBytes,
                            address_of(shape.stream), cooperative},
                           packed_arguments(stub, arguments, *stack)};
  return returned(send_launch(std::move(command), std::move(*stack)).error);
}

void add_symbol(AddSymbol::Kind kind, void** binary, const void* address, const char* name) {
  post(AddSymbol{kind, address_of(binary), address_of(address), name});
}

}  // namespace

std::string packed_arguments(const void* stub, void** arguments, const protocol::HostStack& stack) {
  const std::lock_guard lock(kernels_mutex);
  auto& parameters = known_kernel(stub).parameters;
  if (!parameters) {
    const protocol::Done layout = exchange(protocol::DescribeKernel{address_of(stub)}, {.stack = stack});
    if (layout.error != cudaSuccess) return {};
    parameters.emplace(layout.result.size() / sizeof(std::array<std::uint64_t, 2>));
    layout.result.copy(reinterpret_cast<char*>(parameters->data()), layout.result.size());
  }
  std::string packed;
  if (arguments == nullptr) return packed;
  for (const auto& [offset, size] : *parameters) {
    packed.resize(offset);
    packed.append(static_cast<const char*>(*arguments++), size);
  }
  return packed;
}

extern "C" {

// A binary's handle is the address of its wrapper.
void** __cudaRegisterFatBinary(void* fatbin) {
  set_submission(fatbin);
  for (const protocol::AddBinary& binary : binaries_in(fatbin)) post(binary);
  return static_cast<void**>(fatbin);
}

void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

void __cudaUnregisterFatBinary(void** /*handle*/) {
  if (!InsideRuntime::now()) exchange(protocol::FlushPrints{});
}

void __cudaRegisterFunction(void** handle, const char* stub, char* /*device_function*/, const char* name,
                            int /*thread_limit*/, uint3* /*thread*/, uint3* /*block*/, dim3* /*block_shape*/,
                            dim3* /*grid_shape*/, int* /*warp_size*/) {
  add_symbol(AddSymbol::Kind::kernel, handle, stub, name);
  const std::lock_guard lock(kernels_mutex);
  known_kernel(stub).name = name;
}

void __cudaRegisterVar(void** handle, char* shadow, char* /*device_address*/, const char* name,
                       int /*external*/, std::size_t size, int /*constant*/, int /*global*/) {
  add_symbol(AddSymbol::Kind::variable, handle, shadow, name);
  add_stand_in(shadow, size, name);
}

void __cudaRegisterManagedVar(void** handle, void** pointer, char* /*device_address*/, const char* name,
                              int /*external*/, std::size_t /*size*/, int /*constant*/, int /*global*/) {
  add_symbol(AddSymbol::Kind::managed_variable, handle, pointer, name);
}

char __cudaInitModule(void** handle) {
  return static_cast<char>(call("__managed__", protocol::LoadBinary{address_of(handle)}) == cudaSuccess);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  pushed_launches.push_back({{grid, block, shared_bytes, stream}, host_stack()});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream) {
  if (pushed_launches.empty()) return cudaErrorMissingConfiguration;
  PushedLaunch& pushed = pushed_launches.back();
  *grid = pushed.shape.gridDim;
  *block = pushed.shape.blockDim;
  *shared_bytes = pushed.shape.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = pushed.shape.stream;
  stack_of_popped_launch = std::move(pushed.stack);
  pushed_launches.pop_back();
  return cudaSuccess;
}

// A kernel's handle is the address of its stub, so every call takes either.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(stub));
  return cudaSuccess;
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  return call(__func__, AskKernel{AskKernel::Topic::handle, address_of(stub)}, kernel);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return launch(kernel, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return launch(stub, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                        std::size_t shared_bytes, cudaStream_t stream) {
  return launch(stub, {grid, block, shared_bytes, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* request, const void* stub, void** arguments) {
  bool cooperative = false;
  // The other attributes are hints.
  for (const cudaLaunchAttribute& attribute : std::span(request->attrs, request->numAttrs)) {
    if (attribute.id == cudaLaunchAttributeClusterDimension) cugrade_unsupported("thread block clusters");
    if (attribute.id == cudaLaunchAttributeCooperative) cooperative = attribute.val.cooperative != 0;
  }
  return launch(stub, *request, arguments, cooperative);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return call(__func__, AskKernel{AskKernel::Topic::attributes, address_of(stub)}, attributes);
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  protocol::SetKernel command{address_of(stub)};
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) command.most_dynamic_shared_bytes = value;
  return call(__func__, command);
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache /*cache*/) {
  return call(__func__, protocol::SetKernel{address_of(stub)});
}

cudaError_t cudaFuncSetSharedMemConfig(const void* stub, cudaSharedMemConfig /*banks*/) {
  return call(__func__, protocol::SetKernel{address_of(stub)});
}

cudaError_t cudaFuncGetName(const char** name, const void* stub) {
  const void* found = nullptr;
  const cudaError_t error = call(__func__, AskKernel{AskKernel::Topic::handle, address_of(stub)},
                                 name != nullptr ? &found : nullptr);
  const std::lock_guard lock(kernels_mutex);
  if (name != nullptr && found != nullptr) *name = known_kernel(stub).name;
  return error;
}

cudaError_t cudaFuncGetParamInfo(const void* stub, std::size_t index, std::size_t* offset,
                                 std::size_t* size) {
  const AskKernel command{AskKernel::Topic::parameter, address_of(stub), static_cast<std::int64_t>(index)};
  return offset == nullptr ? call(__func__, command, offset) : call_for_pair(__func__, command, offset, size);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub, int threads,
                                                          std::size_t shared_bytes) {
  return call(__func__, AskKernel{AskKernel::Topic::resident_blocks, address_of(stub), threads, shared_bytes},
              blocks);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub, int threads,
                                                                   std::size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return call(__func__, AskKernel{AskKernel::Topic::resident_blocks, address_of(stub), threads, shared_bytes},
              blocks);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(std::size_t* shared_bytes, const void* stub, int blocks,
                                                      int /*threads*/) {
  return call(__func__, AskKernel{AskKernel::Topic::spare_shared_bytes, address_of(stub), blocks},
              shared_bytes);
}

}  // extern "C"

}  // namespace cugrade::guest
