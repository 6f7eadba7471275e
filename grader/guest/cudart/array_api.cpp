// The API's arrays, and the copies that name one. cudaMemcpy3D is with the other copies.

#include "guest/cudart/copy_commands.hpp"
#include "guest/cudart/texel_formats.hpp"

namespace cugrade::guest {
namespace {

using protocol::ArrayShape;
using protocol::Copy;

std::optional<ArrayShape> shape_of(const cudaChannelFormatDesc* format, const cudaExtent& extent,
                                   unsigned flags) {
  if (format == nullptr) return std::nullopt;
  return ArrayShape{channels_of(*format), flags, size_of(extent)};
}

cudaError_t describe_array(std::string_view name, cudaArray_const_t array, cudaChannelFormatDesc* format,
                           cudaExtent* extent, unsigned* flags) {
  ArrayShape shape;
  const cudaError_t error = call(name, protocol::AskArray{address_of(array)}, &shape);
  const auto [x, y, z, w] = shape.channels.bits;
  if (format != nullptr) *format = {x, y, z, w, static_cast<cudaChannelFormatKind>(shape.channels.kind)};
  if (extent != nullptr) *extent = {shape.extent[0], shape.extent[1], shape.extent[2]};
  if (flags != nullptr) *flags = shape.flags;
  return error;
}

}  // namespace

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, std::size_t width,
                            std::size_t height, unsigned flags) {
  return call(__func__, protocol::AllocateArray{shape_of(format, {width, height, 0}, flags)}, array);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return call(__func__, protocol::AllocateArray{shape_of(format, extent, flags)}, array);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* array, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned levels, unsigned flags) {
  return call(__func__, protocol::AllocateArray{shape_of(format, extent, flags), levels}, array);
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
  return call(__func__, protocol::AskArray{address_of(mipmap), level}, array);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call(__func__, protocol::FreeArray{address_of(array)});
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
  return call(__func__, protocol::FreeArray{address_of(array), true});
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return describe_array(__func__, array, format, extent, flags);
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return describe_array(__func__, array, format, nullptr, nullptr);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, std::size_t x, std::size_t y, const void* from,
                                std::size_t pitch, std::size_t width, std::size_t height,
                                cudaMemcpyKind kind) {
  return call(__func__,
              Copy{Copy::Form::rows, in_array(to, {x, y}), region_of(from, pitch), {width, height, 1}, kind});
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, std::size_t x, std::size_t y, const void* from,
                                     std::size_t pitch, std::size_t width, std::size_t height,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  const protocol::Size3 size{width, height, 1};
  return call(__func__, Copy{Copy::Form::rows, in_array(to, {x, y}), region_of(from, pitch), size, kind,
                             address_of(stream)});
}

cudaError_t cudaMemcpy2DFromArray(void* to, std::size_t pitch, cudaArray_const_t from, std::size_t x,
                                  std::size_t y, std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  return call(__func__,
              Copy{Copy::Form::rows, region_of(to, pitch), in_array(from, {x, y}), {width, height, 1}, kind});
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, std::size_t pitch, cudaArray_const_t from, std::size_t x,
                                       std::size_t y, std::size_t width, std::size_t height,
                                       cudaMemcpyKind kind, cudaStream_t stream) {
  const protocol::Size3 size{width, height, 1};
  return call(__func__, Copy{Copy::Form::rows, region_of(to, pitch), in_array(from, {x, y}), size, kind,
                             address_of(stream)});
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, std::size_t to_x, std::size_t to_y,
                                     cudaArray_const_t from, std::size_t from_x, std::size_t from_y,
                                     std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  const protocol::Size3 size{width, height, 1};
  return call(__func__, Copy{Copy::Form::rows, in_array(to, {to_x, to_y}), in_array(from, {from_x, from_y}),
                             size, kind});
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, std::size_t x, std::size_t y, const void* from,
                              std::size_t size, cudaMemcpyKind kind) {
  return call(__func__, Copy{Copy::Form::range, in_array(to, {x, y}), region_of(from), {size, 1, 1}, kind});
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, std::size_t x, std::size_t y, const void* from,
                                   std::size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  const protocol::Region place = in_array(to, {x, y});
  return call(__func__,
              Copy{Copy::Form::range, place, region_of(from), {size, 1, 1}, kind, address_of(stream)});
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, std::size_t x, std::size_t y,
                                std::size_t size, cudaMemcpyKind kind) {
  return call(__func__, Copy{Copy::Form::range, region_of(to), in_array(from, {x, y}), {size, 1, 1}, kind});
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, std::size_t x, std::size_t y,
                                     std::size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  const protocol::Region place = in_array(from, {x, y});
  return call(__func__,
              Copy{Copy::Form::range, region_of(to), place, {size, 1, 1}, kind, address_of(stream)});
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, std::size_t to_x, std::size_t to_y, cudaArray_const_t from,
                                   std::size_t from_x, std::size_t from_y, std::size_t size,
                                   cudaMemcpyKind kind) {
  const protocol::Size3 bytes{size, 1, 1};
  return call(__func__, Copy{Copy::Form::range, in_array(to, {to_x, to_y}), in_array(from, {from_x, from_y}),
                             bytes, kind});
}

}  // extern "C"

}  // namespace cugrade::guest
