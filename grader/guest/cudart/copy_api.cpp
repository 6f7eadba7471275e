// The API's copies and fills.

#include "guest/cudart/copy_commands.hpp"

namespace cugrade::guest {
namespace {

using protocol::Copy;

cudaError_t fill_box(std::string_view name, const cudaPitchedPtr& whole, int value, const cudaExtent& extent,
                     AsyncStream stream = {}) {
  return call(name,
              protocol::Fill{region_of(whole), static_cast<std::uint32_t>(value), size_of(extent), stream});
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return call(__func__, range_copy(to, from, size, kind));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call(__func__, range_copy(to, from, size, kind, address_of(stream)));
}

cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  return call(
      __func__,
      Copy{Copy::Form::rows, region_of(to, to_pitch), region_of(from, from_pitch), {width, height, 1}, kind});
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  const protocol::Size3 size{width, height, 1};
  return call(__func__, Copy{Copy::Form::rows, region_of(to, to_pitch), region_of(from, from_pitch), size,
                             kind, address_of(stream)});
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* request) { return call(__func__, box_copy(request)); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* request, cudaStream_t stream) {
  return call(__func__, box_copy(request, address_of(stream)));
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t size, std::size_t offset,
                               cudaMemcpyKind kind) {
  return call(__func__, copy_to_symbol(symbol, from, size, offset, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t size,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return call(__func__, copy_to_symbol(symbol, from, size, offset, kind, address_of(stream)));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t size, std::size_t offset,
                                 cudaMemcpyKind kind) {
  return call(__func__, copy_from_symbol(to, symbol, size, offset, kind));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t size, std::size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return call(__func__, copy_from_symbol(to, symbol, size, offset, kind, address_of(stream)));
}

cudaError_t cudaMemset(void* to, int value, std::size_t size) {
  return fill_box(__func__, {to, size}, value, {size, 1, 1});
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t size, cudaStream_t stream) {
  return fill_box(__func__, {to, size}, value, {size, 1, 1}, address_of(stream));
}

cudaError_t cudaMemset2D(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  return fill_box(__func__, {to, pitch}, value, {width, height, 1});
}

cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height,
                              cudaStream_t stream) {
  return fill_box(__func__, {to, pitch}, value, {width, height, 1}, address_of(stream));
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fill_box(__func__, to, value, extent);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return fill_box(__func__, to, value, extent, address_of(stream));
}

}  // extern "C"

}  // namespace cugrade::guest
