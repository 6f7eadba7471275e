// The API's launches, and its questions about kernels.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "device/api.hpp"

namespace cugrade::device {
namespace {

using protocol::LaunchShape;

emulator::Dim3 dimensions_of(protocol::Extent shape) { return {shape.x, shape.y, shape.z}; }

std::size_t most_dynamic_shared_bytes(const RegisteredKernel& kernel, const cudaDeviceProp& card) {
  const std::size_t usual = card.sharedMemPerBlock;
  return kernel.most_dynamic_shared_bytes.value_or(usual - std::min(usual, kernel.code->static_shared_bytes));
}

std::optional<Refusal> refusal_of_extents(const char* what, protocol::Extent shape, const int (&limits)[3]) {
  const unsigned extents[] = {shape.x, shape.y, shape.z};
  for (int axis = 0; axis < 3; ++axis) {
    if (extents[axis] == 0) {
      return Refusal{
          bad_launch_shape, fmt::format("the {}'s {} dimension is 0", what, "xyz"[axis]),
          "Round the division up, as (n + threads - 1) / threads, and launch nothing when n is 0."};
    }
    if (extents[axis] > static_cast<unsigned>(limits[axis])) {
      return Refusal{bad_launch_shape,
                     fmt::format("the {}'s {} dimension is {}; the limit is {}", what, "xyz"[axis],
                                 extents[axis], limits[axis]),
                     "Put the longest dimension in x, or let each thread loop over several elements."};
    }
  }
  return std::nullopt;
}

std::optional<Refusal> refusal_of(const LaunchShape& shape, const RegisteredKernel& kernel,
                                  const cudaDeviceProp& card) {
  const std::uint64_t threads = dimensions_of(shape.block).volume();
  if (threads > static_cast<unsigned>(card.maxThreadsPerBlock)) {
    return Refusal{
        bad_launch_shape,
        fmt::format("{} threads per block; the limit is {}", threads, card.maxThreadsPerBlock),
        "Use more blocks of fewer threads. The number of blocks comes first: <<<blocks, threads>>>."};
  }
  if (auto refusal = refusal_of_extents("block", shape.block, card.maxThreadsDim)) return refusal;
  if (auto refusal = refusal_of_extents("grid", shape.grid, card.maxGridSize)) return refusal;
  if (threads > kernel.code->max_threads_per_block) {
    return Refusal{cudaErrorInvalidValue,
                   fmt::format("{} threads per block; its __launch_bounds__ allow {}", threads,
                               kernel.code->max_threads_per_block),
                   "Launch smaller blocks, or raise the bound."};
  }
  if (shape.shared_bytes > most_dynamic_shared_bytes(kernel, card)) {
    return Refusal{cudaErrorInvalidValue,
                   fmt::format("{} bytes of dynamic shared memory; the limit is {}", shape.shared_bytes,
                               most_dynamic_shared_bytes(kernel, card)),
                   "The third launch parameter is the bytes for one block, not for the whole grid."};
  }
  return std::nullopt;
}

/// A card runs all the blocks of such a grid at once, and so must the emulator.
void require_room_to_cooperate(const LaunchShape& shape, const cudaDeviceProp& card) {
  constexpr std::uint64_t beyond_any_card = 8192;
  const std::uint64_t room = card.multiProcessorCount * card.maxBlocksPerMultiProcessor;
  const std::uint64_t blocks = dimensions_of(shape.grid).volume();
  if (blocks >= beyond_any_card) {
    throw Refusal{cudaErrorCooperativeLaunchTooLarge, fmt::format("no card holds {} blocks at once", blocks),
                  "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, and let threads loop."};
  }
  if (blocks > room) throw Unsupported(fmt::format("a cooperative launch of more than {} blocks", room));
}

std::function<void()> kernel_work(const protocol::Launch& launch, const RegisteredKernel& kernel,
                                  ApiCall& call) {
  const auto& parameters = kernel.code->parameters;
  require(!launch.arguments.empty() || parameters.empty(), "the list of arguments is a null pointer");
  for (const auto& [offset, size] : parameters) {
    if (offset + size > launch.arguments.size()) throw protocol::Breach("a launch lacks arguments");
  }
  return [&context = call.context, &kernel, launch, stack = call.stack] {
    if (context.experiment.skip_kernels) return;
    std::vector<const void*> pointers;
    for (const auto& parameter : kernel.code->parameters)
      pointers.push_back(launch.arguments.data() + parameter.offset);
    context.run_kernel(kernel,
                       {.grid = dimensions_of(launch.shape.grid),
                        .block = dimensions_of(launch.shape.block),
                        .dynamic_shared_bytes = launch.shape.shared_bytes,
                        .arguments = pointers.data(),
                        .cooperative = launch.shape.cooperative},
                       stack);
  };
}

void give_attributes(const RegisteredKernel& kernel, const cudaDeviceProp& card, ApiCall& call) {
  cudaFuncAttributes attributes;
  std::memset(&attributes, 0, sizeof attributes);
  attributes.sharedSizeBytes = kernel.code->static_shared_bytes;
  attributes.constSizeBytes = kernel.code->constant_bytes;
  attributes.localSizeBytes = kernel.code->local_bytes;
  attributes.maxThreadsPerBlock = static_cast<int>(kernel.code->max_threads_per_block);
  // PTX has no count of registers. This one never limits occupancy.
  attributes.numRegs = 32;
  attributes.ptxVersion = attributes.binaryVersion = kernel.code->architecture;
  attributes.maxDynamicSharedSizeBytes = static_cast<int>(most_dynamic_shared_bytes(kernel, card));
  attributes.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  call.give(attributes);
}

int resident_blocks(const protocol::AskKernel& command, const RegisteredKernel& kernel,
                    const cudaDeviceProp& card) {
  require(command.count > 0, "a block needs at least one thread");
  if (command.count > kernel.code->max_threads_per_block) return 0;
  if (command.shared_bytes > most_dynamic_shared_bytes(kernel, card)) return 0;
  const std::size_t in_whole_warps = emulator::aligned_up(command.count, card.warpSize);
  const std::size_t shared =
      std::max<std::size_t>(command.shared_bytes + kernel.code->static_shared_bytes, 1);
  return std::min({card.maxBlocksPerMultiProcessor,
                   static_cast<int>(card.maxThreadsPerMultiProcessor / in_whole_warps),
                   static_cast<int>(card.sharedMemPerMultiprocessor / shared)});
}

}  // namespace

void perform(const protocol::Launch& launch, ApiCall& call) {
  Context& context = call.context;
  const cudaDeviceProp& card = context.facts.properties();
  RegisteredKernel& kernel = context.registry.kernel(launch.kernel, context.device());
  if (std::optional<Refusal> refusal = refusal_of(launch.shape, kernel, card)) throw std::move(*refusal);
  if (launch.shape.cooperative) require_room_to_cooperate(launch.shape, card);
  Stream& stream = context.streams.stream(launch.shape.stream);
  std::function<void()> work = context.checking.watched(context.streams, stream, "kernel " + kernel.name,
                                                        call.stack, kernel_work(launch, kernel, call));
  context.flush_device_prints();

  // Loading holds the host, and the first run is slow too: a warm-up that nobody waits for hides only half.
  Time length{};
  if (call.step && !std::exchange(kernel.launched, true)) {
    length = call.step.cost(Phase::first_launch, nominal::first_launch);
    context.trace.spend(length);
  }
  length += call.step.cost(Phase::kernel, nominal::kernel);
  context.record.count_launch(kernel.listed_name);
  context.enqueue(stream, length, std::move(work));
}

void perform(const protocol::AskKernel& command, ApiCall& call) {
  using Topic = protocol::AskKernel::Topic;
  const cudaDeviceProp& card = call.context.facts.properties();
  const RegisteredKernel& kernel = call.context.registry.kernel(command.kernel, call.context.device());
  switch (command.topic) {
    case Topic::handle:
      return call.give(command.kernel);
    case Topic::attributes:
      return give_attributes(kernel, card, call);
    case Topic::parameter:
      // Running past the last parameter is the way to count them, so it is no finding.
      if (static_cast<std::size_t>(command.count) >= kernel.code->parameters.size())
        throw Refusal{cudaErrorInvalidValue};
      return call.give(kernel.code->parameters[command.count]);
    case Topic::resident_blocks:
      return call.give(resident_blocks(command, kernel, card));
    case Topic::spare_shared_bytes: {
      require(command.count > 0, "the number of blocks must be positive");
      const std::size_t share = card.sharedMemPerMultiprocessor / command.count;
      return call.give(std::min(share - std::min(share, kernel.code->static_shared_bytes),
                                most_dynamic_shared_bytes(kernel, card)));
    }
  }
}

void perform(const protocol::SetKernel& command, ApiCall& call) {
  RegisteredKernel& kernel = call.context.registry.kernel(command.kernel, call.context.device());
  if (!command.most_dynamic_shared_bytes) return;
  const int bytes = *command.most_dynamic_shared_bytes;
  require(bytes >= 0 && bytes + kernel.code->static_shared_bytes <=
                            call.context.facts.properties().sharedMemPerBlockOptin,
          "no block can have that much shared memory");
  kernel.most_dynamic_shared_bytes = bytes;
}

void perform(const protocol::LoadBinary& command, ApiCall& call) {
  Context& context = call.context;
  context.registry.load(context.registry.binary(command.binary), context.device());
  context.keep_device_moving();
}

}  // namespace cugrade::device
