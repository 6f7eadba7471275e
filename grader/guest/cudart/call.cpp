#include "guest/cudart/call.hpp"

#include "device/toolkit.hpp"
#include "guest/cudart/host_objects.hpp"
#include "guest/cudart/own_time.hpp"

namespace cugrade::guest {
namespace {

thread_local cudaError_t last_error = cudaSuccess;

cudaError_t read_last_error(std::string_view name, bool clear) {
  const cudaError_t error = clear ? std::exchange(last_error, cudaSuccess) : last_error;
  if (auto origin = traced_origin(name)) post(protocol::NoteLastError{error}, std::move(*origin));
  return error;
}

}  // namespace

cudaError_t returned(int error) {
  const auto result = static_cast<cudaError_t>(error);
  if (result != cudaSuccess && result != cudaErrorNotReady) last_error = result;
  return result;
}

cudaError_t call(std::string_view name, protocol::Command command) {
  return call(name, std::move(command), nullptr, 0);
}

protocol::Done send_call(std::string_view name, protocol::Command command, bool lacks_result_place) {
  // Only a host function in a stream can get here from inside.
  if (InsideRuntime::now()) return {cudaErrorNotPermitted};
  const OwnTimeOut time_out;
  protocol::Call request{std::move(command), lacks_result_place, thread_number()};
  protocol::HostStack stack = host_stack();
  if (const auto* copy = std::get_if<protocol::Copy>(&request.command))
    request.host_objects = {host_object_at(copy->to.address, stack),
                            host_object_at(copy->from.address, stack)};
  return exchange(std::move(request), {std::string(name), std::move(stack)});
}

cudaError_t call(std::string_view name, protocol::Command command, void* result, std::size_t size) {
  const protocol::Done done = send_call(name, std::move(command), result == nullptr && size > 0);
  done.result.copy(static_cast<char*>(result), size);
  return returned(done.error);
}

extern "C" {

cudaError_t cudaGetLastError() { return read_last_error(__func__, true); }

cudaError_t cudaPeekAtLastError() { return read_last_error(__func__, false); }

// These two are no steps: a check that prepares its message must take no more time than one that does not.
const char* cudaGetErrorName(cudaError_t error) { return device::error_text(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return device::error_text(error).description; }

/// An assignment's supplied CPU function calls this, so that its work has a place on the virtual clock.
void cugrade_host_work(std::size_t size) {
  if (!InsideRuntime::now()) exchange(protocol::HostWork{size}, {"host work", host_stack()});
}

void cugrade_host_setup() {
  if (InsideRuntime::now()) return;
  exchange(protocol::HostWork{.kind = protocol::HostWork::Kind::setup}, {"host setup", host_stack()});
}

void cugrade_host_writes(void* buffer, std::size_t bytes) {
  if (InsideRuntime::now()) return;
  exchange(protocol::HostWork{bytes, protocol::HostWork::Kind::writes, address_of(buffer)},
           {"host writes", host_stack()});
}

/// For the worker. A negative `poison` is none.
void cugrade_declare_argument(void* buffer, int poison) {
  post(protocol::DeclareArgument{address_of(buffer),
                                 poison < 0 ? std::nullopt : std::optional<std::uint8_t>(poison)});
}

/// For the worker.
void cugrade_begin_call(void* const* buffers, std::size_t count) {
  protocol::BeginCall call;
  for (std::size_t i = 0; i < count; ++i) call.addresses.push_back(address_of(buffers[i]));
  post(std::move(call));
}

}  // extern "C"

}  // namespace cugrade::guest
