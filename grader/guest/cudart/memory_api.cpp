// The API's calls that allocate, free and describe memory.

#include "guest/cudart/call.hpp"
#include "guest/cudart/errands.hpp"

namespace cugrade::guest {
namespace {

using protocol::Allocate;
using protocol::AskMemory;
using protocol::Storage;

cudaError_t prefetch(const void* pointer, std::size_t size, bool to_device, cudaStream_t stream) {
  return call("cudaMemPrefetchAsync",
              protocol::Prefetch{address_of(pointer), size, to_device, address_of(stream)});
}

cudaError_t advise(const void* pointer, std::size_t size) {
  return call("cudaMemAdvise", AskMemory{AskMemory::Topic::advice, address_of(pointer), size});
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, std::size_t size) {
  return call(__func__, Allocate{Storage::device, {size}}, pointer);
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t size, unsigned /*flags*/) {
  return call(__func__, Allocate{Storage::managed, {size}}, pointer);
}

cudaError_t cudaMallocHost(void** pointer, std::size_t size) {
  return call(__func__, Allocate{Storage::pinned, {size}}, pointer);
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t size, unsigned /*flags*/) {
  return call(__func__, Allocate{Storage::pinned, {size}}, pointer);
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t size, cudaStream_t stream) {
  return call(__func__, Allocate{.size = {size}, .stream = address_of(stream)}, pointer);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return call(__func__, Allocate{.size = {size}, .stream = address_of(stream), .pool = address_of(pool)},
              pointer);
}

cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height) {
  const Allocate command{.size = {width, height, 1}, .has_rows = true};
  if (pointer == nullptr || pitch == nullptr) return call<cudaPitchedPtr>(__func__, command, nullptr);
  cudaPitchedPtr rows{*pointer, *pitch};
  const cudaError_t error = call(__func__, command, &rows);
  *pointer = rows.ptr;
  *pitch = rows.pitch;
  return error;
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  return call(__func__, Allocate{.size = {extent.width, extent.height, extent.depth}, .has_rows = true},
              pitched);
}

cudaError_t cudaHostRegister(void* pointer, std::size_t size, unsigned /*flags*/) {
  return call(__func__, protocol::Register{address_of(pointer), size, is_mapped(address_of(pointer), size)});
}

cudaError_t cudaHostUnregister(void* pointer) {
  return call(__func__, protocol::Free{Storage::registered, address_of(pointer)});
}

cudaError_t cudaFree(void* pointer) {
  return call(__func__, protocol::Free{Storage::device, address_of(pointer)});
}

cudaError_t cudaFreeHost(void* pointer) {
  return call(__func__, protocol::Free{Storage::pinned, address_of(pointer)});
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call(__func__, protocol::Free{Storage::device, address_of(pointer), address_of(stream)});
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call_for_pair(__func__, protocol::GetSetting{protocol::Setting::memory}, free, total);
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* pointer, unsigned /*flags*/) {
  return call(__func__, AskMemory{AskMemory::Topic::device_pointer, address_of(pointer)}, device_pointer);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call(__func__, AskMemory{AskMemory::Topic::attributes, address_of(pointer)}, attributes);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call(__func__, AskMemory{AskMemory::Topic::symbol_address, address_of(symbol)}, pointer);
}

cudaError_t cudaGetSymbolSize(std::size_t* size, const void* symbol) {
  return call(__func__, AskMemory{AskMemory::Topic::symbol_size, address_of(symbol)}, size);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, std::size_t size,
                                     unsigned /*flags*/) {
  return call(__func__, AskMemory{AskMemory::Topic::advice, address_of(pointer), size, address_of(stream)});
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*device*/) {
  return call(__func__, protocol::GetSetting{protocol::Setting::pool}, pool);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/, void* /*value*/) {
  return call(__func__, protocol::SetSetting{protocol::Setting::pool, address_of(pool)});
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t /*kept_bytes*/) {
  return call(__func__, protocol::TrimPool{address_of(pool)});
}

// CUDA 12.2 added forms that take a location, and CUDA 13 gave them the plain names.
#if CUDART_VERSION >= 13000
#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaMemAdvise_v2 cudaMemAdvise
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t size, int device, cudaStream_t stream) {
  return prefetch(pointer, size, device != cudaCpuDeviceId, stream);
}

cudaError_t cudaMemAdvise(const void* pointer, std::size_t size, cudaMemoryAdvise /*advice*/,
                          int /*device*/) {
  return advise(pointer, size);
}
#endif

#if CUDART_VERSION >= 12020
cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, std::size_t size, cudaMemLocation location,
                                    unsigned /*flags*/, cudaStream_t stream) {
  return prefetch(pointer, size, location.type == cudaMemLocationTypeDevice, stream);
}

cudaError_t cudaMemAdvise_v2(const void* pointer, std::size_t size, cudaMemoryAdvise /*advice*/,
                             cudaMemLocation /*location*/) {
  return advise(pointer, size);
}
#endif

}  // extern "C"

}  // namespace cugrade::guest
