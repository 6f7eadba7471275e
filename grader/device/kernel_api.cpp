// The API's launches, and its questions about kernels.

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

void require_valid_extents(Operand x, protocol::Extent shape, const int (&limits)[3]) {
  const unsigned extents[] = {shape.x, shape.y, shape.z};
  for (int axis = 0; axis < 3; ++axis) {
    const auto dimension = static_cast<Operand>(static_cast<int>(x) + axis);
    if (extents[axis] == 0) {
      throw EndCall(bad_launch_shape, Reason::empty_dimension, dimension);
    }
    if (extents[axis] > static_cast<unsigned>(limits[axis])) {
      throw EndCall(bad_launch_shape, Reason::long_dimension, dimension, extents[axis], limits[axis]);
    }
  }
}

void require_valid_shape(const LaunchShape& shape, const RegisteredKernel& kernel,
                         const cudaDeviceProp& card) {
  const std::uint64_t threads = dimensions_of(shape.block).volume();
  if (threads > static_cast<unsigned>(card.maxThreadsPerBlock)) {
    throw EndCall(bad_launch_shape, Reason::too_many_threads, threads, card.maxThreadsPerBlock);
  }
  require_valid_extents(Operand::block_x, shape.block, card.maxThreadsDim);
  require_valid_extents(Operand::grid_x, shape.grid, card.maxGridSize);
  if (threads > kernel.code->max_threads_per_block) {
    throw EndCall(cudaErrorInvalidValue, Reason::beyond_launch_bounds, threads,
                  kernel.code->max_threads_per_block);
  }
  if (shape.shared_bytes > most_dynamic_shared_bytes(kernel, card)) {
    throw EndCall(cudaErrorInvalidValue, Reason::too_much_shared_memory, shape.shared_bytes,
                  most_dynamic_shared_bytes(kernel, card));
  }
}

/// A card runs all the blocks of such a grid at once, and so must the emulator.
void require_room_to_cooperate(const LaunchShape& shape, const cudaDeviceProp& card) {
  constexpr std::uint64_t beyond_any_card = 8192;
  const std::uint64_t room = card.multiProcessorCount * card.maxBlocksPerMultiProcessor;
  const std::uint64_t blocks = dimensions_of(shape.grid).volume();
  if (blocks >= beyond_any_card) {
    throw EndCall(cudaErrorCooperativeLaunchTooLarge, Reason::too_many_to_cooperate, blocks);
  }
  if (blocks > room) throw Unsupported{Unsupported::Thing::cooperative_blocks, std::to_string(room)};
}

std::function<void()> kernel_work(const protocol::Launch& launch, const RegisteredKernel& kernel,
                                  ApiCall& call) {
  const auto& parameters = kernel.code->parameters;
  require(!launch.arguments.empty() || parameters.empty(), Reason::null_arguments);
  for (const auto& [offset, size] : parameters) {
    if (offset + size > launch.arguments.size()) throw protocol::Breach("a launch lacks arguments");
  }
  return [&context = call.context, &kernel, launch, stack = call.stack] {
    static thread_local std::vector<const void*> pointers;
    pointers.clear();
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
  require(command.count > 0, Reason::no_threads);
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
  require_valid_shape(launch.shape, kernel, card);
  if (launch.shape.cooperative) require_room_to_cooperate(launch.shape, card);
  Stream& stream = context.streams.stream(launch.shape.stream);
  std::function<void()> work = context.checking.watched(context.streams, stream, {.kernel = kernel.name},
                                                        call.stack, kernel_work(launch, kernel, call));
  context.flush_device_prints();
  call.step.identify(launch);
  if (call.step.is_skipped()) work = [] {};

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
        throw EndCall(cudaErrorInvalidValue);
      return call.give(kernel.code->parameters[command.count]);
    case Topic::resident_blocks:
      return call.give(resident_blocks(command, kernel, card));
    case Topic::spare_shared_bytes: {
      require(command.count > 0, Reason::no_blocks);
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
          Reason::shared_memory_setting);
  kernel.most_dynamic_shared_bytes = bytes;
}

void perform(const protocol::LoadBinary& command, ApiCall& call) {
  Context& context = call.context;
  context.registry.load(context.registry.binary(command.binary), context.device());
  context.keep_device_moving();
}

}  // namespace cugrade::device
