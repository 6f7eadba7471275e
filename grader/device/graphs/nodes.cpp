// Adding nodes and edges, and the program's questions about them.

#include <algorithm>

#include "device/graphs/state.hpp"
#include "protocol/wire.hpp"

namespace cugrade::device {
namespace {

using protocol::Branching;
using Topic = protocol::AskGraph::Topic;

/// A Handle or an optional one; `nullptr` if the command names no stream.
template <class Kind>
auto stream_member(Kind& command) {
  if constexpr (requires { command.shape.stream; }) {
    return &command.shape.stream;
  } else if constexpr (requires { command.stream; }) {
    return &command.stream;
  } else {
    return nullptr;
  }
}

const Handle* handle_in(std::nullptr_t) { return nullptr; }
const Handle* handle_in(const Handle* stream) { return stream; }
const Handle* handle_in(const std::optional<Handle>* stream) { return *stream ? &**stream : nullptr; }

Condition* condition_for(Graph& graph, protocol::Address address, GraphTable& table) {
  if (graph.conditions.contains(address)) return &graph.conditions.at(address);
  return graph.parent == 0 ? nullptr : condition_for(table[graph.parent], address, table);
}

std::vector<Handle> bodies_for(const Branching& branching, Graph& graph, GraphTable& table) {
  constexpr std::uint32_t most_bodies[] = {2, 1, 1 << 16};
  const auto kind = static_cast<std::size_t>(branching.kind);
  require(kind < std::size(most_bodies) && branching.bodies - 1 < most_bodies[kind], Reason::bad_node);
  Condition* condition = condition_for(graph, branching.condition, table);
  require(condition != nullptr && !std::exchange(condition->has_a_node, true), Reason::bad_condition);
  std::vector<Handle> bodies(branching.bodies);
  for (Handle& body : bodies) body = table.create(Graph::Owner::node, graph.handle).handle;
  return bodies;
}

void require_event(Handle event, ApiCall& call) try {
  call.context.streams.event(event);
} catch (const EndCall&) {
  throw EndCall(cudaErrorInvalidValue, Reason::unknown_event);
}

cudaGraphNodeType type_of(const Node& node) {
  constexpr int conditional = 13;  // From CUDA 12.3.
  constexpr int types[] = {cudaGraphNodeTypeEmpty,
                           cudaGraphNodeTypeKernel,
                           cudaGraphNodeTypeMemcpy,
                           cudaGraphNodeTypeMemset,
                           cudaGraphNodeTypeHost,
                           cudaGraphNodeTypeGraph,
                           cudaGraphNodeTypeWaitEvent,
                           cudaGraphNodeTypeEventRecord,
                           cudaGraphNodeTypeMemAlloc,
                           cudaGraphNodeTypeMemFree,
                           conditional};
  static_assert(std::size(types) == std::variant_size_v<protocol::NodeWork>);
  return static_cast<cudaGraphNodeType>(types[node.work.index()]);
}

std::string work_of(const Node& node, std::uint64_t kind) {
  require(node.work.index() == kind, Reason::wrong_node_type);
  if (node.other_work) throw Unsupported{.detail = "the parameters of a library's node in a graph"};
  if (node.is<protocol::ChildGraph>())
    return protocol::to_wire(protocol::NodeWork(protocol::ChildGraph{node.bodies.at(0)}));
  return protocol::to_wire(node.work);
}

std::vector<Handle> listed(Topic topic, Handle subject, GraphTable& table) {
  if (topic == Topic::bodies) return table.node(subject).bodies;
  const bool is_of_a_node = topic == Topic::dependencies || topic == Topic::dependents;
  if (is_of_a_node) table.node(subject);
  const Graph& graph = table.graph(is_of_a_node ? graph_of(subject) : subject);
  std::vector<Handle> found;
  if (topic == Topic::dependencies) {
    for (const NodeNumber earlier : table.node(subject).after) found.push_back(graph.handle + earlier);
    return found;
  }
  for (const auto& [number, node] : graph.nodes) {
    if (topic == Topic::nodes || (topic == Topic::roots && node.after.empty()))
      found.push_back(graph.handle + number);
    for (const NodeNumber earlier : node.after) {
      if (topic == Topic::edge_starts) found.push_back(graph.handle + earlier);
      if (topic == Topic::edge_ends || (topic == Topic::dependents && earlier == number_of(subject)))
        found.push_back(graph.handle + number);
    }
  }
  return found;
}

}  // namespace

const Handle* stream_in(const protocol::Command& command) {
  return std::visit([](const auto& kind) { return handle_in(stream_member(kind)); }, command);
}

std::optional<protocol::Command> command_of(const Node& node, Handle stream) {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the kinds that have a stream change their copy
  const auto in_stream = [stream]<class Kind>(Kind work) -> std::optional<protocol::Command> {
    if constexpr (std::is_null_pointer_v<decltype(stream_member(work))>) {
      return std::nullopt;
    } else {
      *stream_member(work) = stream;
      return work;
    }
  };
  return node.other_work ? std::visit(in_stream, *node.other_work) : std::visit(in_stream, node.work);
}

bool rehearse(const protocol::Command& command, ApiCall& call) {
  Context& context = call.context;
  const MemoryLoan loan(command, context);
  Step timeless(context.trace, protocol::EventKind::call, {});
  ApiCall rehearsal{context, timeless, call.stack, {}, call.thread, true};
  if (context.would_enqueue([&] { perform_any(command, rehearsal); })) {
    if (const auto* launch = std::get_if<protocol::Launch>(&command))
      context.record.list_kernel(context.registry.find_kernel(launch->kernel)->listed_name);
    return true;
  }
  call.result = std::move(rehearsal.result);
  return false;
}

void require_valid(const protocol::NodeWork& work, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  if (const auto* wait = std::get_if<protocol::WaitForEvent>(&work)) return require_event(wait->event, call);
  if (const auto* record = std::get_if<protocol::RecordEvent>(&work))
    return require_event(record->event, call);
  if (const auto* child = std::get_if<protocol::ChildGraph>(&work))
    return require(!state.table.is_unique(state.table.graph(child->graph)), Reason::graph_owns_memory,
                   cudaErrorNotSupported);
  if (const auto* allocation = std::get_if<protocol::NodeAllocation>(&work))
    return require(allocation->is_on_device && allocation->size > 0, Reason::bad_node);
  if (const auto* host = std::get_if<protocol::HostFunction>(&work))
    return require(host->function != 0, Reason::bad_node);
  if (const auto* fill = std::get_if<protocol::Fill>(&work)) {
    const std::uint32_t size = fill->element_size;
    require((size == 1 || size == 2 || size == 4) && (fill->to.address | fill->to.row_pitch) % size == 0,
            Reason::bad_node);
  }
  const Node node{work};
  if (node.is<protocol::Launch, protocol::Copy, protocol::Fill>())
    require(rehearse(command_of(node, 0).value(), call), Reason::bad_node);
}

NodeNumber add_node(Graph& graph, Node node, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  if (const auto* child = std::get_if<protocol::ChildGraph>(&node.work)) {
    node.bodies = {copy_graph(state.table[child->graph], Graph::Owner::node, graph.handle, state).handle};
  } else if (const auto* branching = std::get_if<Branching>(&node.work)) {
    node.bodies = bodies_for(*branching, graph, state.table);
  } else if (auto* allocation = std::get_if<protocol::NodeAllocation>(&node.work)) {
    require(graph.parent == 0, Reason::graph_owns_memory, cudaErrorNotSupported);
    allocation->address = reserve_graph_memory(graph, allocation->size, call);
  } else if (const auto* free = std::get_if<protocol::Free>(&node.work)) {
    require(graph.parent == 0, Reason::graph_owns_memory, cudaErrorNotSupported);
    claim_graph_free(graph, free->address, state);
  }
  node.stack = call.stack;
  graph.nodes[++graph.nodes_made] = std::move(node);
  return graph.nodes_made;
}

std::uint64_t send_list(std::vector<Handle> handles, const protocol::HandleList& list, Guest& guest) {
  if (list.place == 0) return handles.size();
  // The rest of the array is set to null, within reason: the room may be a variable that was never set.
  constexpr std::uint64_t most_nulls = 1 << 16;
  const std::uint64_t count = std::min<std::uint64_t>(handles.size(), list.room);
  handles.resize(std::min(list.room, count + most_nulls));
  if (handles.empty()) return 0;
  guest.send(
      protocol::MoveBytes{.to = protocol::Box{list.place}, .size = {handles.size() * sizeof(Handle), 1, 1}});
  guest.write_row(handles.data(), handles.size() * sizeof(Handle));
  return count;
}

void perform(const protocol::AddNode& command, ApiCall& call) {
  Graph& graph = graphs_of(call.context).table.graph(command.graph);
  require(command.work.has_value(), Reason::bad_node);
  Node node{.work = *command.work, .after = graph.numbers_of(command.after)};
  require_valid(node.work, call);
  const NodeNumber number = add_node(graph, std::move(node), call);
  const auto* allocation = std::get_if<protocol::NodeAllocation>(&graph.nodes.at(number).work);
  call.give(
      protocol::AddNode::Answer{graph.handle + number, allocation != nullptr ? allocation->address : 0});
}

void perform(const protocol::ChangeEdges& command, ApiCall& call) {
  GraphTable& table = graphs_of(call.context).table;
  Graph& graph = table.graph(command.graph);
  if (command.from.size() != command.to.size()) throw protocol::Breach("an edge has one end");
  require(command.adds || !table.is_unique(graph), Reason::graph_owns_memory, cudaErrorNotSupported);
  for (std::size_t i = 0; i < command.from.size(); ++i) {
    const std::vector<NodeNumber> ends = graph.numbers_of({command.from[i], command.to[i]});
    std::vector<NodeNumber>& after = graph.nodes.at(ends[1]).after;
    if (command.adds) {
      require(std::ranges::count(after, ends[0]) == 0, Reason::repeated_edge);
      after.push_back(ends[0]);
    } else {
      require(std::erase(after, ends[0]) > 0, Reason::unknown_edge);
    }
  }
}

void perform(const protocol::AskGraph& command, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  if (command.topic == Topic::flags) return call.give(state.executable(command.subject).flags);
  if (command.topic == Topic::type) return call.give(type_of(state.table.node(command.subject)));
  if (command.topic == Topic::work) {
    call.result = work_of(state.table.node(command.subject), command.other);
  } else if (command.topic == Topic::twin) {
    const Graph& clone = state.table.graph(command.other);
    require(clone.original == graph_of(command.subject) && clone.nodes.contains(number_of(command.subject)),
            Reason::unknown_node);
    call.give(clone.handle + number_of(command.subject));
  } else {
    call.give(
        send_list(listed(command.topic, command.subject, state.table), command.list, call.context.guest));
  }
}

void perform(const protocol::CreateCondition& command, ApiCall& call) {
  Graph& graph = graphs_of(call.context).table.graph(command.graph);
  require(command.flags <= 1, Reason::unknown_flag);
  const emulator::Allocation* place =
      call.context.memory().allocate(emulator::MemoryKind::global, sizeof command.value);
  if (place == nullptr) throw EndCall(cudaErrorMemoryAllocation);
  graph.conditions[place->address] = {command.flags != 0 ? std::optional(command.value) : std::nullopt};
  call.give(place->address);
}

}  // namespace cugrade::device
