#include "guest/worker/call.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <string>

#include "support/errors.hpp"

namespace cugrade::guest {
namespace {

using protocol::Passing;
using protocol::TypeClass;

ffi_type* foreign_type(const protocol::Type& type) {
  ffi_type* const integers[2][4] = {{&ffi_type_uint8, &ffi_type_uint16, &ffi_type_uint32, &ffi_type_uint64},
                                    {&ffi_type_sint8, &ffi_type_sint16, &ffi_type_sint32, &ffi_type_sint64}};
  if (type.is_integer()) return integers[type.kind == TypeClass::signed_integer][std::countr_zero(type.size)];
  if (type.kind == TypeClass::floating)
    return type.size == sizeof(float) ? &ffi_type_float : &ffi_type_double;
  return &ffi_type_void;
}

dim3 to_dim3(const protocol::Extent& extent) { return {extent.x, extent.y, extent.z}; }

/// Does nothing on a card.
void declare_host_argument(char* data, std::size_t bytes) {
  static const auto declare =
      reinterpret_cast<void (*)(void*, std::size_t)>(dlsym(RTLD_DEFAULT, "cugrade_declare_host_argument"));
  if (declare != nullptr) declare(data, bytes);
}

/// Does nothing on a card.
void announce_call(const std::vector<void*>& buffers) {
  static const auto announce =
      reinterpret_cast<void (*)(void* const*, std::size_t)>(dlsym(RTLD_DEFAULT, "cugrade_begin_call"));
  if (announce != nullptr) announce(buffers.data(), buffers.size());
}

}  // namespace

void Buffer::Withdraw::operator()(char* data) const { declare_host_argument(data, 0); }

Buffer::Buffer(const protocol::Argument& argument, const char* inputs, bool guarded)
    : argument_(argument),
      guard_bytes_(guarded || argument.passing == Passing::host_buffer ? protocol::guard_zone_bytes : 0) {
  const bool on_device = argument.passing == Passing::device_buffer;
  std::optional<Memory> emulated;
  if (on_device && guarded) {
    emulated = Memory::emulated_argument(
        argument.bytes(),
        argument.is_input ? std::nullopt : std::optional(protocol::poison_for(argument.type)));
  }
  memory_ = emulated ? std::move(*emulated)
                     : Memory(std::max<std::size_t>(1, argument.bytes() + 2 * guard_bytes_), on_device);
  if (!on_device) {
    declared_.reset(data());
    declare_host_argument(data(), argument.bytes());
  }
  memory_.fill(0, guard_byte(), guard_bytes_);
  memory_.fill(guard_bytes_ + argument.bytes(), guard_byte(), guard_bytes_);
  if (argument.is_input) {
    memory_.write(guard_bytes_, inputs + argument.input_offset, argument.bytes());
  } else if (guard_bytes_ > 0 && !emulated) {
    poison();
  }
}

// Reading past an input spoils the result, and copying its guard zone into an output's shows.
std::uint8_t Buffer::guard_byte() const {
  return argument_.is_input ? protocol::poison_for(argument_.type) : 0xc3;
}

void Buffer::poison() const {
  memory_.fill(guard_bytes_, protocol::poison_for(argument_.type), argument_.bytes());
}

std::optional<std::int64_t> Buffer::overrun() const {
  const auto intact = static_cast<char>(guard_byte());
  const auto size = static_cast<std::int64_t>(argument_.type.size);
  std::string zone(guard_bytes_, intact);
  memory_.read(guard_bytes_ + argument_.bytes(), zone.data(), guard_bytes_);
  if (const auto at = zone.find_first_not_of(intact); at != std::string::npos)
    return argument_.count + at / size;
  memory_.read(0, zone.data(), guard_bytes_);
  if (const auto at = zone.find_last_not_of(intact); at != std::string::npos) {
    return -1 - static_cast<std::int64_t>(guard_bytes_ - 1 - at) / size;
  }
  return std::nullopt;
}

Call::Call(const protocol::Invoke& request, const Library& library, const Descriptor& inputs,
           const Descriptor& outputs)
    : invocation_(request.invocation),
      target_(reinterpret_cast<void*>(library.object().base + request.address)),
      outputs_(invocation_.output_file_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
               outputs.get()),
      addresses_(invocation_.arguments.size()) {
  const Mapping contents(invocation_.input_file_bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, inputs.get());
  for (protocol::Argument& argument : invocation_.arguments) {
    if (argument.passing == Passing::value) {
      values_.push_back(argument.value.data());
      types_.push_back(foreign_type(argument.type));
    } else {
      void*& address = addresses_[values_.size()];
      address = buffers_.emplace_back(argument, contents.data(), request.guarded).data();
      values_.push_back(&address);
      types_.push_back(&ffi_type_pointer);
    }
  }
  if (!is_launch() && ffi_prep_cif(&signature_, FFI_DEFAULT_ABI, types_.size(),
                                   foreign_type(invocation_.result), types_.data()) != FFI_OK) {
    throw GraderError("cannot prepare the call");
  }
  // A stream that does not wait for the default one must find its inputs too.
  require_success(cudaDeviceSynchronize());
}

void Call::start(protocol::Reply& reply) {
  if (is_launch()) {
    cudaLaunchKernel(target_, to_dim3(invocation_.grid), to_dim3(invocation_.block), values_.data(),
                     invocation_.shared_bytes, nullptr);
    return;
  }
  ffi_arg result = 0;
  ffi_call(&signature_, reinterpret_cast<void (*)()>(target_), &result, values_.data());
  reply.result.assign(reinterpret_cast<const char*>(&result), invocation_.result.size);
}

void Call::finish(protocol::Reply& reply) {
  const cudaError_t left_behind = cudaGetLastError();
  if (const cudaError_t fault = cudaDeviceSynchronize(); fault != cudaSuccess) {
    reply.fault = cudaGetErrorString(fault);
  } else if (left_behind != cudaSuccess) {
    reply.error = cudaGetErrorString(left_behind);
  }
}

protocol::Reply Call::perform() {
  protocol::Reply reply;
  announce_call(addresses_);
  start(reply);
  finish(reply);
  if (!reply.fault.empty()) return reply;
  try {
    for (const Buffer& buffer : buffers_) {
      if (buffer.argument().is_output) buffer.read(output_of(buffer));
      const std::optional<std::int64_t> index = buffer.overrun();
      if (!index || reply.overrun_argument != 0) continue;
      reply.overrun_argument =
          1 + std::find(addresses_.begin(), addresses_.end(), buffer.data()) - addresses_.begin();
      reply.overrun_index = *index;
    }
  } catch (const GraderError&) {
    reply.fault = "memory that belongs to its caller was freed";
  }
  return reply;
}

}  // namespace cugrade::guest
