#pragma once

// Every API function puts its arguments in a command, and leaves the rest to the device.

#include <cuda_runtime_api.h>

#include <string_view>

#include "guest/cudart/connection.hpp"

namespace cugrade::guest {

inline protocol::Address address_of(const void* pointer) {
  return reinterpret_cast<protocol::Address>(pointer);
}

/// Sets this thread's last error.
cudaError_t returned(int error);

/// Leaves the last error alone.
protocol::Done send_call(std::string_view name, protocol::Command command, bool lacks_result_place = false);

cudaError_t call(std::string_view name, protocol::Command command);

/// `result` gets the bytes that the device gives, if any, up to `size`.
cudaError_t call(std::string_view name, protocol::Command command, void* result, std::size_t size);

template <class Value>
cudaError_t call(std::string_view name, protocol::Command command, Value* result) {
  return call(name, std::move(command), static_cast<void*>(result),
              sizeof(Value));  // NOLINT(bugprone-sizeof-expression)
}

/// For a result in two parts, which is nothing if the call is refused. Either place may be null.
template <class Value>
cudaError_t call_for_pair(std::string_view name, protocol::Command command, Value* first, Value* second) {
  Value pair[2] = {first != nullptr ? *first : 0, second != nullptr ? *second : 0};
  const cudaError_t error = call(name, std::move(command), &pair);
  if (first != nullptr) *first = pair[0];
  if (second != nullptr) *second = pair[1];
  return error;
}

}  // namespace cugrade::guest
