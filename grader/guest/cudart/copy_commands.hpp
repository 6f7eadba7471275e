#pragma once

// The API's ways to describe a copy, which calls and graphs share.

#include "guest/cudart/call.hpp"

namespace cugrade::guest {

/// The stream of an Async call; empty for its blocking twin.
using AsyncStream = std::optional<protocol::Handle>;

inline protocol::Size3 size_of(const cudaExtent& extent) {
  return {extent.width, extent.height, extent.depth};
}

inline protocol::Region region_of(const void* start, std::size_t pitch = 0) {
  return {address_of(start), pitch};
}

inline protocol::Region region_of(const cudaPitchedPtr& whole, const cudaPos& corner = {}) {
  return {address_of(whole.ptr), whole.pitch, whole.ysize, {corner.x, corner.y, corner.z}};
}

inline protocol::Region in_array(cudaArray_const_t array, const cudaPos& corner) {
  return {.address = address_of(array), .corner = {corner.x, corner.y, corner.z}, .is_array = true};
}

inline protocol::Copy range_copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                                 AsyncStream stream = {}) {
  return {protocol::Copy::Form::range, region_of(to), region_of(from), {size, 1, 1}, kind, stream};
}

inline protocol::Copy copy_to_symbol(const void* symbol, const void* from, std::size_t size,
                                     std::size_t offset, cudaMemcpyKind kind, AsyncStream stream = {}) {
  const protocol::Region to{.address = address_of(symbol), .corner = {offset}};
  return {protocol::Copy::Form::to_symbol, to, region_of(from), {size, 1, 1}, kind, stream};
}

inline protocol::Copy copy_from_symbol(void* to, const void* symbol, std::size_t size, std::size_t offset,
                                       cudaMemcpyKind kind, AsyncStream stream = {}) {
  const protocol::Region from{.address = address_of(symbol), .corner = {offset}};
  return {protocol::Copy::Form::from_symbol, region_of(to), from, {size, 1, 1}, kind, stream};
}

inline protocol::Copy box_copy(const cudaMemcpy3DParms* request, AsyncStream stream = {}) {
  using Form = protocol::Copy::Form;
  if (request == nullptr) return {Form::missing};
  const auto& [from_array, from_corner, from, to_array, to_corner, to, extent, kind] = *request;
  if ((from_array != nullptr && from.ptr != nullptr) || (to_array != nullptr && to.ptr != nullptr))
    return {Form::ambiguous};
  return {Form::box,
          to_array != nullptr ? in_array(to_array, to_corner) : region_of(to, to_corner),
          from_array != nullptr ? in_array(from_array, from_corner) : region_of(from, from_corner),
          size_of(extent),
          kind,
          stream};
}

}  // namespace cugrade::guest
