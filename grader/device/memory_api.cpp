// The API's calls that allocate, free and describe memory.

#include <algorithm>
#include <array>

#include "device/api.hpp"

namespace cugrade::device {
namespace {

using emulator::Address;
using emulator::Allocation;
using emulator::MemoryKind;
using protocol::Storage;

constexpr std::size_t row_alignment = 512;

EndCall out_of_memory(const emulator::Memory& memory, std::size_t size) {
  constexpr std::size_t beyond_any_card = std::size_t{1} << 40;
  if (size >= beyond_any_card) {
    return EndCall(cudaErrorMemoryAllocation, Reason::absurd_size, size);
  }
  return EndCall(cudaErrorMemoryAllocation, Reason::out_of_memory, size >> 20, memory.used() >> 20,
                 memory.capacity() >> 20)
      .as(FindingKind::limit);
}

MemoryKind kind_of(Storage storage) {
  if (storage == Storage::pinned) return MemoryKind::pinned;
  return storage == Storage::managed ? MemoryKind::managed : MemoryKind::device;
}

Address allocate(MemoryKind kind, std::size_t size, ApiCall& call) {
  Context& context = call.context;
  call.step.set_bytes(size);
  call.step.spend(Phase::allocation, nominal::allocation);
  if (size == 0) return 0;
  const std::uint64_t tag = context.checking.tag_of(call.stack);
  const Allocation* allocation = context.memory().allocate(kind, size, tag);
  if (allocation == nullptr) {
    // A queued cudaFreeAsync may make room.
    context.catch_up(context.streams.tail());
    allocation = context.memory().allocate(kind, size, tag);
  }
  if (allocation == nullptr) throw out_of_memory(context.memory(), size);
  if (kind != MemoryKind::device) {
    context.keep_device_moving();
    if (context.experiment.luck != protocol::Luck::forgiving)
      fill_with_unlikely_word(context.memory(), *allocation, context.experiment.seed);
  }
  if (HostChecks* host = context.checking.host()) host->allocated(*allocation);
  return allocation->address;
}

void allocate_rows(const protocol::Size3& extent, ApiCall& call) {
  const auto [width, height, depth] = extent;
  const std::size_t pitch = emulator::aligned_up(width, row_alignment);
  std::size_t size = 0;
  if (pitch < width || __builtin_mul_overflow(pitch, height, &size) ||
      __builtin_mul_overflow(size, depth, &size))
    size = SIZE_MAX;
  // Laid out as a cudaPitchedPtr.
  call.give(std::array<std::size_t, 4>{0, 0, width, height});
  const Address address = allocate(MemoryKind::device, size, call);
  if (address != 0) call.context.memory().note_pitch(address, pitch);
  call.give(std::array{address, size == 0 ? 0 : pitch, width, height});
}

const Allocation* live_allocation(Context& context, Address pointer) {
  const Allocation* allocation = context.memory().find(pointer);
  return allocation != nullptr && !allocation->freed ? allocation : nullptr;
}

bool is_page_locked(const Allocation* allocation) {
  return allocation != nullptr &&
         (allocation->kind == MemoryKind::pinned || allocation->kind == MemoryKind::registered);
}

Reason why_not_to_free(const Allocation* allocation) {
  if (allocation == nullptr || !allocation->name.empty()) return Reason::wrong_free;
  if (allocation->kind == MemoryKind::pinned) return Reason::frees_pinned_memory;
  if (allocation->kind == MemoryKind::registered) return Reason::frees_registered_memory;
  return allocation->kind == MemoryKind::heap ? Reason::wrong_free : Reason::frees_device_memory;
}

void require_freeable(ApiCall& call, Address pointer, std::initializer_list<MemoryKind> kinds) {
  Context& context = call.context;
  const Allocation* allocation = context.memory().find(pointer);
  if (allocation != nullptr && allocation->freed) {
    const bool is_by_reset = context.checking.was_freed_by_reset(allocation->address);
    throw EndCall(cudaErrorInvalidValue, is_by_reset ? Reason::freed_by_reset : Reason::freed_twice)
        .as(FindingKind::use_after_free);
  }
  if (allocation == nullptr || !allocation->name.empty() ||
      std::ranges::count(kinds, allocation->kind) == 0) {
    context.checking.note_wrong_free(pointer);
    throw EndCall(cudaErrorInvalidValue, why_not_to_free(allocation))
        .as(allocation == nullptr ? FindingKind::host_pointer : FindingKind::wrong_free);
  }
  if (context.arguments.includes(*allocation) && !call.stack.empty())
    throw EndCall(cudaErrorInvalidValue, Reason::frees_an_argument);
  if (allocation->address != pointer) {
    throw EndCall(cudaErrorInvalidValue, Reason::free_inside);
  }
}

void free_in_stream(Address pointer, Handle handle, ApiCall& call) {
  Context& context = call.context;
  require_freeable(call, pointer, {MemoryKind::device});
  context.checking.note_free();
  call.step.spend(Phase::allocation, nominal::allocation);
  const auto work = [&context, pointer, stack = call.stack] {
    const Allocation* allocation = live_allocation(context, pointer);
    if (HostChecks* host = context.checking.host(); host != nullptr && allocation != nullptr)
      host->waits().judge_free(*allocation, stack);
    context.memory().free(pointer);
  };
  Stream& stream = context.streams.stream(handle);
  const Milestone freed =
      context.enqueue(stream, {}, context.checking.watched(context.streams, stream, {}, call.stack, work));
  // Freeing now lets a later misuse be refused. But it must not pass for a wait, where the host can tell.
  if (!context.host_sees_device_work()) context.run_ahead(freed);
}

void require_managed(Context& context, Address pointer, std::size_t size) {
  const Allocation* allocation = live_allocation(context, pointer);
  require(allocation != nullptr && allocation->kind == MemoryKind::managed, Reason::not_managed);
  require(allocation->holds(pointer, size), Reason::range_past_allocation);
}

cudaPointerAttributes attributes_of(const Allocation* allocation, Address pointer) {
  auto* const same = reinterpret_cast<void*>(pointer);
  if (allocation == nullptr) return {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
  if (is_page_locked(allocation)) return {cudaMemoryTypeHost, 0, same, same};
  if (allocation->kind == MemoryKind::managed) return {cudaMemoryTypeManaged, 0, same, same};
  return {cudaMemoryTypeDevice, 0, same, nullptr};
}

}  // namespace

void perform(const protocol::Allocate& command, ApiCall& call) {
  Streams& streams = call.context.streams;
  require(command.pool.value_or(only_pool) == only_pool, Reason::unknown_pool);
  if (command.stream) streams.hold(streams.stream(*command.stream));
  if (command.has_rows) return allocate_rows(command.size, call);
  call.give(Address{0});
  call.give(allocate(kind_of(command.storage), command.size[0], call));
}

void perform(const protocol::Register& command, ApiCall& call) {
  Context& context = call.context;
  require(command.address != 0 && command.size > 0, Reason::empty_range);
  require(!emulator::Memory::is_device_address(command.address), Reason::registers_device_memory);
  require(command.is_mapped, Reason::range_not_mapped);
  call.step.spend(Phase::allocation, nominal::allocation);
  if (command.size > context.memory().capacity()) throw out_of_memory(context.memory(), command.size);
  require(context.memory().register_host(reinterpret_cast<void*>(command.address), command.size,
                                         context.checking.tag_of(call.stack)) != nullptr,
          Reason::registered_twice, cudaErrorHostMemoryAlreadyRegistered);
  context.keep_device_moving();
}

void perform(const protocol::Free& command, ApiCall& call) {
  Context& context = call.context;
  const Address pointer = command.address;
  if (command.storage == Storage::registered) {
    require(live_allocation(context, pointer) != nullptr, Reason::not_registered,
            cudaErrorHostMemoryNotRegistered);
    require_freeable(call, pointer, {MemoryKind::registered});
  } else if (pointer == 0) {
    return;
  } else if (command.stream) {
    return free_in_stream(pointer, *command.stream, call);
  } else if (command.storage == Storage::pinned) {
    require_freeable(call, pointer, {MemoryKind::pinned});
  } else {
    require_freeable(call, pointer, {MemoryKind::device, MemoryKind::managed});
  }
  // Freeing waits for the whole device, as it does on a card.
  context.wait_for(context.streams.tail());
  if (command.storage != Storage::registered) context.checking.note_free();
  call.step.spend(Phase::allocation, nominal::allocation);
  const Allocation* allocation = live_allocation(context, pointer);
  if (HostChecks* host = context.checking.host(); host != nullptr && allocation != nullptr)
    host->before_free(*allocation);
  context.memory().free(pointer);
}

void perform(const protocol::TrimPool& command, ApiCall& /*call*/) {
  require(command.pool == only_pool, Reason::unknown_pool);
}

void perform(const protocol::AskMemory& command, ApiCall& call) {
  using Topic = protocol::AskMemory::Topic;
  Context& context = call.context;
  switch (command.topic) {
    case Topic::attributes:
      return call.give(attributes_of(live_allocation(context, command.address), command.address));
    case Topic::device_pointer:
      require(is_page_locked(live_allocation(context, command.address)), Reason::not_page_locked);
      return call.give(command.address);
    case Topic::symbol_address: {
      const Allocation& variable = context.registry.variable(command.address, context.device());
      if (HostChecks* host = context.checking.host()) host->note_symbol(variable);
      return call.give(variable.address);
    }
    case Topic::symbol_size:
      return call.give(context.registry.variable(command.address, context.device()).size);
    case Topic::advice:
      context.streams.stream(command.stream);
      return require_managed(context, command.address, command.size);
  }
}

// The bytes stay where they are, but the move has its place in virtual time.
void perform(const protocol::Prefetch& command, ApiCall& call) {
  require_managed(call.context, command.address, command.size);
  call.step.set_bytes(command.size);
  const Time length = call.step.cost(command.to_device ? Phase::h2d : Phase::d2h,
                                     nominal::copy_of(command.size), command.size);
  call.context.enqueue_eagerly(call.context.streams.stream(command.stream), length, [] {});
}

}  // namespace cugrade::device
