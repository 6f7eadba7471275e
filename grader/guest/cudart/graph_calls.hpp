#pragma once

// What the API's functions for captures, graphs and nodes share.

#include <span>

#include "guest/cudart/call.hpp"

namespace cugrade::guest {

/// A null array that should hold some gives a null handle, which the device refuses.
inline std::vector<protocol::Handle> handles_of(const cudaGraphNode_t* nodes, std::size_t count) {
  if (nodes == nullptr) return std::vector<protocol::Handle>(count > 0 ? 1 : 0);
  std::vector<protocol::Handle> handles;
  for (cudaGraphNode_t node : std::span(nodes, count)) handles.push_back(address_of(node));
  return handles;
}

template <class Pointer>
Pointer pointer_from(protocol::Handle handle) {
  return reinterpret_cast<Pointer>(handle);
}

/// Gives the first member of the answer to `place`, and all of it to the caller.
template <class Answer, class Value>
cudaError_t call_for_first(std::string_view name, protocol::Command command, Value* place, Answer& answer) {
  const cudaError_t error = call(name, std::move(command), place != nullptr ? &answer : nullptr);
  const auto& [first, second] = answer;
  if (place != nullptr && first != 0) *place = pointer_from<Value>(first);
  return error;
}

}  // namespace cugrade::guest

// CUDA 12.3 added forms that take the edges' data, and CUDA 13 gave them the plain names. Every edge waits
// for all of its first node here, so the data changes nothing.
#if CUDART_VERSION >= 13000
#define CUGRADE_WITH_EDGE_DATA(name, suffix) name
#else
#define CUGRADE_WITH_EDGE_DATA(name, suffix) name##suffix
#endif
