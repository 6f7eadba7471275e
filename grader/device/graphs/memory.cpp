// The memory that graphs allocate.

#include <algorithm>

#include "device/graphs/state.hpp"

namespace cugrade::device {
namespace {

using protocol::Address;

bool is_live(Context& context, Address address) {
  const emulator::Allocation* allocation = context.memory().find(address);
  return allocation != nullptr && !allocation->freed;
}

void require_room(const emulator::Allocation* allocation, std::size_t size, const emulator::Memory& memory) {
  if (allocation != nullptr) return;
  throw EndCall(cudaErrorMemoryAllocation, Reason::out_of_memory, size >> 20, memory.used() >> 20,
                memory.capacity() >> 20)
      .as(FindingKind::limit);
}

std::uint64_t allocated_bytes(const GraphState& state) {
  std::uint64_t bytes = 0;
  for (const auto& [address, memory] : state.memory) bytes += memory.is_allocated ? memory.size : 0;
  return bytes;
}

bool may_reach(const protocol::Command& command, const emulator::Allocation& range) {
  if (const auto* copy = std::get_if<protocol::Copy>(&command))
    return range.holds(copy->to.address) || range.holds(copy->from.address);
  if (const auto* fill = std::get_if<protocol::Fill>(&command)) return range.holds(fill->to.address);
  return !std::holds_alternative<protocol::Launch>(command);
}

}  // namespace

Address reserve_graph_memory(const Graph& graph, std::size_t size, ApiCall& call) {
  emulator::Memory& memory = call.context.memory();
  const std::uint64_t tag = call.context.checking.tag_of(call.stack);
  const emulator::Allocation* allocation = memory.allocate(emulator::MemoryKind::device, size, tag);
  require_room(allocation, size, memory);
  const Address address = allocation->address;
  memory.free(address);
  graphs_of(call.context).memory[address] = {size, tag, graph.handle};
  return address;
}

void claim_graph_free(const Graph& graph, Address address, GraphState& state) {
  const auto found = state.memory.find(address);
  require(found != state.memory.end() && !found->second.is_freed_in_its_graph, Reason::not_graph_memory);
  found->second.is_freed_in_its_graph = found->second.graph == graph.handle;
}

void prepare_graph_memory(Graph& graph, bool frees_first, Handle stream, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  if (state.memory.empty()) return;
  for (const auto& [number, node] : graph.nodes) {
    if (const auto* free = std::get_if<protocol::Free>(&node.work)) {
      const GraphMemory& memory = state.memory.at(free->address);
      if (!memory.is_allocated && !memory.is_freed_in_its_graph)
        throw EndCall(cudaErrorInvalidValue, Reason::freed_twice).as(FindingKind::use_after_free);
    }
    const auto* allocation = std::get_if<protocol::NodeAllocation>(&node.work);
    if (allocation == nullptr || !state.memory.at(allocation->address).is_allocated) continue;
    require(frees_first, Reason::graph_memory_in_use);
    perform(protocol::Free{.address = allocation->address, .stream = stream}, call);
    note_freed(allocation->address, state);
  }
}

void allocate_graph_memory(Address address, Context& context) {
  GraphState& state = graphs_of(context);
  GraphMemory& memory = state.memory.at(address);
  // Its last free is still in the queue, or another's may make room.
  if (is_live(context, address) || memory.size > context.memory().capacity() - context.memory().used())
    context.run_ahead(context.streams.tail());
  require(!is_live(context, address), Reason::graph_memory_in_use);
  require_room(context.memory().allocate_again(address, memory.size, memory.tag), memory.size,
               context.memory());
  memory.is_allocated = true;
  state.kept_bytes = std::max(state.kept_bytes, allocated_bytes(state));
  state.most_kept_bytes = std::max(state.most_kept_bytes, state.kept_bytes);
}

void note_freed(Address address, GraphState& state) {
  if (const auto found = state.memory.find(address); found != state.memory.end())
    found->second.is_allocated = false;
}

MemoryLoan::MemoryLoan(const protocol::Command& command, Context& context) : context_(context) {
  for (const auto& [address, memory] : graphs_of(context).memory) {
    if (may_reach(command, {address, memory.size}) && !is_live(context, address) &&
        context.memory().allocate_again(address, memory.size, memory.tag) != nullptr)
      lent_.push_back(address);
  }
}

MemoryLoan::~MemoryLoan() {
  for (const Address address : lent_) context_.memory().free(address);
}

void perform(const protocol::AskGraphMemory& command, ApiCall& call) {
  using Topic = protocol::AskGraphMemory::Topic;
  GraphState& state = graphs_of(call.context);
  if (command.device != 0) throw EndCall(cudaErrorInvalidDevice, Reason::unknown_device, command.device);
  const bool is_peak = command.attribute == cudaGraphMemAttrUsedMemHigh ||
                       command.attribute == cudaGraphMemAttrReservedMemHigh;
  require(command.attribute <= cudaGraphMemAttrReservedMemHigh &&
              (is_peak || command.topic != Topic::forget_peak),
          Reason::unknown_attribute);
  if (command.topic == Topic::trim) state.kept_bytes = allocated_bytes(state);
  if (command.topic == Topic::forget_peak) state.most_kept_bytes = state.kept_bytes;
  call.give(is_peak ? state.most_kept_bytes : state.kept_bytes);
}

}  // namespace cugrade::device
