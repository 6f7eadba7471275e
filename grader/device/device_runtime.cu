// The CUDA runtime as a kernel calls it, linked into programs that were built with -rdc. The functions that
// begin with cugrade_ are in nested_launches.cpp. Work runs in the order of issue once its parent grid has
// ended, which satisfies every stream and event, so those are mere names.
//
// The toolkit's headers let nobody define the real names, so CDP_ stands for their prefix until the link.

#include <cstdint>

#define RUNTIME extern "C" __device__ __attribute__((used))

extern "C" {
__device__ void* cugrade_prepare_launch(void* kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                        unsigned block_x, unsigned block_y, unsigned block_z,
                                        unsigned shared_bytes);
__device__ cudaError_t cugrade_launch(void* parameters, cudaStream_t stream);
__device__ cudaError_t cugrade_copy(void* to, const void* from, size_t size, cudaStream_t stream);
__device__ cudaError_t cugrade_fill(void* to, int byte, size_t size, cudaStream_t stream);
/// Returns its argument.
__device__ cudaError_t cugrade_fail(cudaError_t error);
__device__ cudaError_t cugrade_last_error(bool resets);
__device__ const char* cugrade_error_text(cudaError_t error, bool is_name);
__device__ int cugrade_attribute(cudaDeviceAttr attribute);
}

namespace {

constexpr std::uintptr_t any_handle = 0x100;

template <class Value>
__device__ cudaError_t give(Value* place, Value value) {
  *place = value;
  return cudaSuccess;
}

}  // namespace

RUNTIME void* CDP_GetParameterBufferV2(void* kernel, dim3 grid, dim3 block, unsigned shared_bytes) {
  return cugrade_prepare_launch(kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes);
}

RUNTIME cudaError_t CDP_LaunchDeviceV2(void* parameters, cudaStream_t stream) {
  return cugrade_launch(parameters, stream);
}

RUNTIME cudaError_t CDP_MemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind direction,
                                    cudaStream_t stream) {
  if (direction != cudaMemcpyDeviceToDevice && direction != cudaMemcpyDefault)
    return cugrade_fail(cudaErrorInvalidMemcpyDirection);
  return cugrade_copy(to, from, size, stream);
}

RUNTIME cudaError_t CDP_MemsetAsync(void* to, int byte, size_t size, cudaStream_t stream) {
  return cugrade_fill(to, byte, size, stream);
}

RUNTIME cudaError_t CDP_Malloc(void** pointer, size_t size) {
  *pointer = malloc(size);
  return *pointer != nullptr ? cudaSuccess : cugrade_fail(cudaErrorMemoryAllocation);
}

RUNTIME cudaError_t CDP_Free(void* pointer) {
  free(pointer);
  return cudaSuccess;
}

RUNTIME cudaError_t CDP_StreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return give(stream, reinterpret_cast<cudaStream_t>(any_handle));
}

RUNTIME cudaError_t CDP_EventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  if (flags != cudaEventDisableTiming) return cugrade_fail(cudaErrorInvalidValue);
  return give(event, reinterpret_cast<cudaEvent_t>(any_handle));
}

RUNTIME cudaError_t CDP_StreamDestroy(cudaStream_t) { return cudaSuccess; }
RUNTIME cudaError_t CDP_EventDestroy(cudaEvent_t) { return cudaSuccess; }
RUNTIME cudaError_t CDP_EventRecord(cudaEvent_t, cudaStream_t) { return cudaSuccess; }
RUNTIME cudaError_t CDP_EventRecordWithFlags(cudaEvent_t, cudaStream_t, unsigned) { return cudaSuccess; }
RUNTIME cudaError_t CDP_StreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return cudaSuccess; }

RUNTIME cudaError_t CDP_GetLastError() { return cugrade_last_error(true); }
RUNTIME cudaError_t CDP_PeekAtLastError() { return cugrade_last_error(false); }
RUNTIME const char* CDP_GetErrorString(cudaError_t error) { return cugrade_error_text(error, false); }
RUNTIME const char* CDP_GetErrorName(cudaError_t error) { return cugrade_error_text(error, true); }

RUNTIME cudaError_t CDP_GetDevice(int* device) { return give(device, 0); }
RUNTIME cudaError_t CDP_GetDeviceCount(int* count) { return give(count, 1); }
RUNTIME cudaError_t CDP_RuntimeGetVersion(int* version) { return give(version, CUDART_VERSION); }

RUNTIME cudaError_t CDP_DeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  return give(value, cugrade_attribute(attribute));
}
