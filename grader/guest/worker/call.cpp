#include "guest/worker/call.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "protocol/precision.hpp"
#include "support/errors.hpp"

namespace cugrade::guest {
namespace {

using protocol::Passing;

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
      element_size_in_files_(std::exchange(argument_.type.size, argument.size_in_memory())),
      guard_bytes_(guarded || argument.passing == Passing::host_buffer ? protocol::guard_zone_bytes : 0) {
  const bool on_device = argument.passing == Passing::device_buffer;
  std::optional<Memory> emulated;
  if (on_device && guarded) {
    emulated = Memory::emulated_argument(
        argument_.bytes(),
        argument.is_input ? std::nullopt : std::optional(protocol::poison_for(argument.type)));
  }
  memory_ = emulated ? std::move(*emulated)
                     : Memory(std::max<std::size_t>(1, argument_.bytes() + 2 * guard_bytes_), on_device);
  if (!on_device) {
    declared_.reset(data());
    declare_host_argument(data(), argument_.bytes());
  }
  memory_.fill(0, guard_byte(), guard_bytes_);
  memory_.fill(guard_bytes_ + argument_.bytes(), guard_byte(), guard_bytes_);
  if (argument.is_input) {
    const std::string_view content(inputs + argument.input_offset, argument.bytes());
    const bool is_converted = element_size_in_files_ != argument_.type.size;
    const std::string converted =
        is_converted ? protocol::in_precision(content, element_size_in_files_, argument_.type.size) : "";
    memory_.write(guard_bytes_, is_converted ? converted.data() : content.data(), argument_.bytes());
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
  for (std::size_t i = 0; i < addresses_.size(); ++i) {
    const protocol::Argument& argument = invocation_.arguments[i];
    if (argument.passing != Passing::value) {
      addresses_[i] = buffers_.emplace_back(argument, contents.data(), request.guarded).data();
    } else if (argument.holder != Passing::value) {
      const bool on_device = argument.holder == Passing::device_buffer;
      addresses_[i] =
          holders_.emplace_back(std::max<std::size_t>(1, argument.value.size()), on_device).data();
    }
  }
  place_values();
  if (!is_launch()) function_.emplace(invocation_);
  // A stream that does not wait for the default one must find its inputs too.
  require_success(cudaDeviceSynchronize());
}

void Call::place_values() {
  auto holder = holders_.begin();
  for (protocol::Argument& argument : invocation_.arguments) {
    std::string& value = argument.value;
    for (const protocol::AddressLink& link : argument.links) {
      const char* const address = static_cast<char*>(addresses_.at(link.target)) + link.offset;
      std::memcpy(&value.at(link.at), &address, sizeof address);
    }
    if (argument.holder != Passing::value) (holder++)->write(0, value.data(), value.size());
    // A struct is read in whole words.
    value.append(sizeof(void*), '\0');
    void*& address = addresses_[values_.size()];
    values_.push_back(address != nullptr ? static_cast<void*>(&address) : value.data());
  }
}

void Call::run_errand() const {
  void* pointer = nullptr;
  std::memcpy(&pointer, values_.at(0), sizeof pointer);
  if (invocation_.errand == protocol::Errand::free) {
    cudaFree(pointer);
  } else {
    cudaMemcpy(buffers_.at(0).data(), pointer, buffers_.at(0).argument().bytes(), cudaMemcpyDefault);
  }
}

void Call::write_output(const Buffer& buffer, std::size_t count,
                        const std::function<void(char*)>& read) const {
  char* const place = outputs_.data() + buffer.argument().output_offset;
  const std::size_t size = buffer.argument().type.size;
  if (size == buffer.element_size_in_files()) return read(place);
  std::string elements(count * size, '\0');
  read(elements.data());
  protocol::in_precision(elements, size, buffer.element_size_in_files()).copy(place, std::string::npos);
}

void Call::start(protocol::Reply& reply) {
  if (invocation_.errand != protocol::Errand::none) return run_errand();
  if (is_launch()) {
    cudaLaunchKernel(target_, to_dim3(invocation_.grid), to_dim3(invocation_.block), values_.data(),
                     invocation_.shared_bytes, nullptr);
    return;
  }
  reply.result = (*function_)(target_, values_);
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
      if (buffer.argument().is_output)
        write_output(buffer, buffer.argument().count, [&](char* place) { buffer.read(place); });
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
