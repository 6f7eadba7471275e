// The API's launches, and its questions about kernels.

#include <utility>

#include "device/api.hpp"
#include "device/launch_limits.hpp"
#include "device/nested_launches.hpp"

namespace cugrade::device {
namespace {

std::function<void()> kernel_work(const protocol::Launch& launch, const RegisteredKernel& kernel,
                                  ApiCall& call) {
  const auto& parameters = kernel.code->parameters;
  require(!launch.arguments.empty() || parameters.empty(), Reason::null_arguments);
  for (const auto& [offset, size] : parameters) {
    if (offset + size > launch.arguments.size()) throw protocol::Breach("a launch lacks arguments");
  }
  return [&context = call.context, &kernel, launch, stack = call.stack] {
    run_launch(context, kernel, launch.shape, launch.arguments, stack);
  };
}

}  // namespace

void perform(const protocol::Launch& launch, ApiCall& call) {
  Context& context = call.context;
  RegisteredKernel& kernel = context.registry.kernel(launch.kernel, context.device());
  LaunchLimits(kernel, context.facts.limits()).require_room_for(launch.shape);
  Stream& stream = context.streams.stream(launch.shape.stream);
  std::function<void()> work = context.checking.watched(context.streams, stream, {.kernel = kernel.name},
                                                        call.stack, kernel_work(launch, kernel, call));
  if (context.techniques.is_on()) {
    work = context.techniques.watched(
        {kernel.mangled_name, call.stack, context.streams.earliest_place_in(stream), call.is_in_graph},
        std::move(work));
  }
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
  context.enqueue(stream, length, std::move(work));
  context.record.count_launch(kernel.listed_name);
}

void perform(const protocol::AskKernel& command, ApiCall& call) {
  using Topic = protocol::AskKernel::Topic;
  const RegisteredKernel& kernel = call.context.registry.kernel(command.kernel, call.context.device());
  const LaunchLimits limits(kernel, call.context.facts.limits());
  switch (command.topic) {
    case Topic::handle:
      return call.give(command.kernel);
    case Topic::attributes:
      return call.give(limits.attributes());
    case Topic::parameter:
      // Running past the last parameter is the way to count them, so it is no finding.
      if (static_cast<std::size_t>(command.count) >= kernel.code->parameters.size())
        throw EndCall(cudaErrorInvalidValue);
      return call.give(kernel.code->parameters[command.count]);
    case Topic::resident_blocks:
      return call.give(limits.resident_blocks(command.count, command.shared_bytes));
    case Topic::spare_shared_bytes:
      return call.give(limits.spare_shared_bytes(command.count));
  }
}

void perform(const protocol::SetKernel& command, ApiCall& call) {
  RegisteredKernel& kernel = call.context.registry.kernel(command.kernel, call.context.device());
  if (!command.most_dynamic_shared_bytes) return;
  const int bytes = *command.most_dynamic_shared_bytes;
  require(bytes >= 0 &&
              bytes + kernel.code->static_shared_bytes <= call.context.facts.limits().sharedMemPerBlockOptin,
          Reason::shared_memory_setting);
  kernel.most_dynamic_shared_bytes = bytes;
}

void perform(const protocol::LoadBinary& command, ApiCall& call) {
  Context& context = call.context;
  context.registry.load(context.registry.binary(command.binary), context.device());
  context.keep_device_moving();
}

}  // namespace cugrade::device
