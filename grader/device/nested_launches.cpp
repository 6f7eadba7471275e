#include "device/nested_launches.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "device/api.hpp"
#include "device/launch_limits.hpp"
#include "device/toolkit.hpp"

namespace cugrade::device {
namespace {

using emulator::Address;
using emulator::ServiceCall;

constexpr std::uint64_t tail_launch_stream = 3;
/// A card's limit depends on how fast it works them off. This one only bounds memory.
constexpr std::size_t most_pending_launches = 1 << 20;

void run_with(emulator::KernelServices* services, Context& context, const RegisteredKernel& kernel,
              const protocol::LaunchShape& shape, const std::string& arguments,
              const protocol::HostStack& stack) {
  static thread_local std::vector<const void*> pointers;
  pointers.clear();
  for (const auto& parameter : kernel.code->parameters) pointers.push_back(&arguments[parameter.offset]);
  context.run_kernel(kernel,
                     {.grid = dimensions_of(shape.grid),
                      .block = dimensions_of(shape.block),
                      .dynamic_shared_bytes = shape.shared_bytes,
                      .arguments = pointers.data(),
                      .cooperative = shape.cooperative,
                      .services = services},
                     stack);
}

}  // namespace

void run_launch(Context& context, const RegisteredKernel& kernel, const protocol::LaunchShape& shape,
                const std::string& arguments, const protocol::HostStack& stack) {
  if (kernel.code->calls_services) return NestedLaunches(context, stack).run(kernel, shape, arguments);
  run_with(nullptr, context, kernel, shape, arguments, stack);
}

void NestedLaunches::run(const RegisteredKernel& kernel, const protocol::LaunchShape& shape,
                         const std::string& arguments) {
  run_grid(kernel, shape, arguments);
  while (!pending_.empty()) {
    const Work next = std::move(pending_.back());
    pending_.pop_back();
    next();
  }
}

void NestedLaunches::run_grid(const RegisteredKernel& kernel, const protocol::LaunchShape& shape,
                              const std::string& arguments) {
  parent_ = &kernel;
  run_with(this, context_, kernel, shape, arguments, launch_stack_);
}

void NestedLaunches::launch_ended(const emulator::Outcome& outcome) {
  for (std::vector<Work>* issued : {&tail_launches_, &children_}) {
    std::move(issued->rbegin(), issued->rend(), std::back_inserter(pending_));
    issued->clear();
  }
  last_errors_.clear();
  if (outcome.ending != emulator::Ending::finished) pending_.clear();
}

std::optional<std::uint64_t> NestedLaunches::serve(const ServiceCall& call) try {
  const auto first = static_cast<int>(call.arguments[0]);
  if (call.name == "prepare_launch") return prepare(call);
  if (call.name == "fail") throw EndCall(static_cast<cudaError_t>(first));
  if (call.name == "error_text") return text_of(first, call.arguments[1] != 0);
  if (call.name == "attribute") return context_.facts.attribute(first).value_or(0);
  if (call.name == "last_error") {
    const auto found = last_errors_.find(call.thread);
    if (found == last_errors_.end()) return cudaSuccess;
    return first != 0 ? std::exchange(found->second, cudaSuccess) : found->second;
  }
  if (call.name == "launch") {
    launch(call);
  } else if (call.name == "copy" || call.name == "fill") {
    transfer(call, call.name == "fill");
  } else {
    return std::nullopt;
  }
  return cudaSuccess;
} catch (EndCall& end) {
  if (end.refused) {
    end.refused->error = error_text(end.code).description;
    context_.record.add_once({end.kind, call.where, *end.refused, parent_->name});
  }
  last_errors_[call.thread] = end.code;
  return call.name == "prepare_launch" ? 0 : end.code;
}

Address NestedLaunches::prepare(const ServiceCall& call) {
  const auto extent_at = [&](int at) {
    return protocol::Extent{static_cast<unsigned>(call.arguments[at]),
                            static_cast<unsigned>(call.arguments[at + 1]),
                            static_cast<unsigned>(call.arguments[at + 2])};
  };
  const RegisteredKernel* child = context_.registry.kernel_at(call.arguments[0], *parent_->binary);
  if (child == nullptr) throw EndCall(cudaErrorInvalidDeviceFunction);
  if (pending_.size() + children_.size() + tail_launches_.size() + prepared_.size() >= most_pending_launches)
    throw EndCall(cudaErrorLaunchPendingCountExceeded);
  const emulator::Allocation* buffer = context_.memory().allocate(
      emulator::MemoryKind::global, std::max<std::size_t>(child->code->parameter_bytes, 1));
  if (buffer == nullptr) throw EndCall(cudaErrorMemoryAllocation);
  prepared_[buffer->address] = {child, {extent_at(1), extent_at(4), call.arguments[7]}};
  return buffer->address;
}

void NestedLaunches::launch(const ServiceCall& call) {
  const auto found = prepared_.extract(call.arguments[0]);
  if (found.empty()) throw EndCall(cudaErrorInvalidValue);
  const auto [child, shape] = found.mapped();
  const std::size_t size = child->code->parameter_bytes;
  std::string arguments(reinterpret_cast<const char*>(context_.memory().read(found.key(), size)), size);
  context_.memory().free(found.key());
  try {
    LaunchLimits(*child, context_.facts.limits()).require_room_for(shape);
  } catch (EndCall& end) {
    // Unlike the host's runtime, this one has kept the older code.
    if (end.code == cudaErrorInvalidValue) end.code = cudaErrorInvalidConfiguration;
    end.refused->name = child->name;
    end.refused->is_launch = true;
    throw;
  }
  add([this, child = child, shape = shape,
       arguments = std::move(arguments)] { run_grid(*child, shape, arguments); },
      call.arguments[1]);
}

void NestedLaunches::transfer(const ServiceCall& call, bool is_a_fill) {
  emulator::Memory& memory = context_.memory();
  const Address to = call.arguments[0], from = call.arguments[1];
  const std::size_t size = call.arguments[2];
  if (size == 0) return;
  if (memory.read(to, size) == nullptr || (!is_a_fill && memory.read(from, size) == nullptr)) {
    EndCall end(cudaErrorInvalidValue, Reason::range_past_allocation);
    end.refused->name = is_a_fill ? "cudaMemsetAsync" : "cudaMemcpyAsync";
    throw std::move(end).as(FindingKind::out_of_bounds);
  }
  add(
      [&memory, to, from, size, is_a_fill] {
        if (!is_a_fill) {
          memory.copy(to, from, size);
        } else if (std::byte* bytes = memory.overwrite(to, size)) {
          std::memset(bytes, static_cast<unsigned char>(from), size);
        }
      },
      call.arguments[3]);
}

Address NestedLaunches::text_of(int error, bool is_name) {
  const std::string text = is_name ? error_text(error).name : error_text(error).description;
  Address& address = texts_[text];
  if (address != 0) return address;
  emulator::Memory& memory = context_.memory();
  if (const emulator::Allocation* copy = memory.allocate(emulator::MemoryKind::global, text.size() + 1)) {
    address = copy->address;
    std::memcpy(memory.overwrite(address, copy->size), text.c_str(), copy->size);
  }
  return address;
}

void NestedLaunches::add(Work work, std::uint64_t stream) {
  (stream == tail_launch_stream ? tail_launches_ : children_).push_back(std::move(work));
}

}  // namespace cugrade::device
