// The API's calls that choose, describe and set up the device.

#include <array>

#include "device/api.hpp"

namespace cugrade::device {
namespace {

using protocol::Setting;

void require_our_device(int device) {
  if (device == 0) return;
  throw EndCall(cudaErrorInvalidDevice, Reason::unknown_device, device);
}

std::size_t& limit_of(Context& context, unsigned limit) {
  const auto kept = [&](std::size_t at_first) -> std::size_t& {
    return context.settings.limits.try_emplace(limit, at_first).first->second;
  };
  if (limit == cudaLimitMallocHeapSize) return context.device().limits().heap_bytes;
  if (limit == cudaLimitPrintfFifoSize) return context.device().limits().printf_bytes;
  if (limit == cudaLimitStackSize) return context.device().limits().stack_bytes;
  if (limit == cudaLimitDevRuntimePendingLaunchCount) return kept(2048);
  if (limit == cudaLimitMaxL2FetchGranularity) return kept(64);
  if (limit == cudaLimitPersistingL2CacheSize) return kept(0);
  throw EndCall(cudaErrorInvalidValue, Reason::unknown_limit);
}

}  // namespace

void perform(const protocol::AskDevice& command, ApiCall& call) {
  using Topic = protocol::AskDevice::Topic;
  require_our_device(command.device);
  switch (command.topic) {
    case Topic::count:
      return call.give(1);
    case Topic::number:
      return call.give(0);
    case Topic::version:
      return call.give(CUDART_VERSION);
    case Topic::properties:
      return call.give(call.context.facts.properties());
    case Topic::attribute: {
      const std::optional<int> known = call.context.facts.attribute(command.key);
      require(known.has_value(), Reason::unknown_attribute);
      return call.give(*known);
    }
    case Topic::bus_id:
      require(command.key > 0, Reason::no_room_for_result);
      call.result = std::string("0000:00:00.0").substr(0, command.key - 1) + '\0';
      return;
    case Topic::peer_access:
      require_our_device(command.key);
      return call.give(0);
    case Topic::flags:
      return call.give(call.context.settings.flags);
  }
}

void perform(const protocol::SetDevice& command, ApiCall& call) {
  require_our_device(command.device);
  call.context.start(call.step);
}

void perform(const protocol::GetSetting& command, ApiCall& call) {
  Context& context = call.context;
  if (command.setting == Setting::limit) call.give(limit_of(context, command.limit));
  if (command.setting == Setting::cache) call.give(context.settings.cache);
  // Banks are four bytes wide on every current card, whatever is asked for.
  if (command.setting == Setting::banks) call.give(cudaSharedMemBankSizeFourByte);
  if (command.setting == Setting::priorities) call.give(std::array{lowest_priority, highest_priority});
  if (command.setting == Setting::pool) call.give(only_pool);
  if (command.setting == Setting::memory)
    call.give(std::array{context.memory().capacity() - context.memory().used(), context.memory().capacity()});
}

void perform(const protocol::SetSetting& command, ApiCall& call) {
  Context& context = call.context;
  if (command.setting == Setting::flags) {
    require((command.value & ~cudaDeviceMask) == 0, Reason::unknown_flag);
    context.settings.flags = command.value | cudaDeviceMapHost;
  } else if (command.setting == Setting::limit) {
    context.catch_up(context.streams.tail());
    limit_of(context, command.limit) = command.value;
  } else if (command.setting == Setting::cache) {
    context.settings.cache = command.value;
  } else if (command.setting == Setting::pool) {
    require(command.value == only_pool, Reason::unknown_pool);
  }
}

void perform(const protocol::Profile& /*command*/, ApiCall& /*call*/) {}

void perform(const protocol::Reset& /*command*/, ApiCall& call) { call.context.reset(); }

}  // namespace cugrade::device
