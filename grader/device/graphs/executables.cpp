// Instantiating a graph, and changing nodes before or after that.

#include <algorithm>

#include "device/graphs/state.hpp"

namespace cugrade::device {
namespace {

using Difference = protocol::UpdateExecutable::Answer;

/// An executable graph's node, and the program's node whose work it is to take.
using NodePair = std::pair<Node*, const Node*>;

bool can_become(const Node& node, const protocol::NodeWork& work) {
  if (const auto* fill = std::get_if<protocol::Fill>(&work)) {
    const auto& old = std::get<protocol::Fill>(node.work);
    return (old.size[1] == 1 && fill->size[1] == 1) ||
           (old.size == fill->size && old.to.row_pitch == fill->to.row_pitch);
  }
  if (const auto* branching = std::get_if<protocol::Branching>(&work)) {
    const auto& old = std::get<protocol::Branching>(node.work);
    return old.kind == branching->kind && old.bodies == branching->bodies;
  }
  return true;
}

/// Pairs the nodes of two graphs as a card does: first the leaves in order, then each pair's dependencies.
class Matcher {
 public:
  explicit Matcher(GraphTable& table) : table_(table) {}

  std::optional<Difference> match(Graph& running, const Graph& newer) {
    if (running.nodes.size() != newer.nodes.size())
      return Difference{cudaGraphExecUpdateErrorTopologyChanged};
    graphs_.emplace_back(&running, &newer);
    std::map<NodeNumber, NodeNumber> twins;
    std::vector<std::pair<NodeNumber, NodeNumber>> open;
    const auto pair_up = [&](const std::vector<NodeNumber>& old, const std::vector<NodeNumber>& given) {
      for (std::size_t i = 0; i < old.size() && i < given.size(); ++i) {
        const auto [entry, is_new] = twins.emplace(old[i], given[i]);
        if (entry->second != given[i]) return false;
        if (is_new) open.emplace_back(*entry);
      }
      return old.size() == given.size();
    };
    if (!pair_up(running.leaves(), newer.leaves()))
      return Difference{cudaGraphExecUpdateErrorTopologyChanged, newer.handle + newer.nodes.rbegin()->first};
    while (!open.empty()) {
      const auto [old_number, number] = open.back();
      open.pop_back();
      Node& old = running.nodes.at(old_number);
      const Node& node = newer.nodes.at(number);
      const Handle handle = newer.handle + number;
      if (!pair_up(old.after, node.after)) return Difference{cudaGraphExecUpdateErrorTopologyChanged, handle};
      if (const std::optional<Difference> difference = match(old, node, handle)) return difference;
    }
    return std::nullopt;
  }

  void update() const {
    for (const auto& [running, newer] : graphs_) running->conditions = newer->conditions;
    for (const auto& [old, node] : nodes_)
      std::tie(old->work, old->other_work, old->stack) = std::tie(node->work, node->other_work, node->stack);
  }

 private:
  std::optional<Difference> match(Node& old, const Node& node, Handle handle) {
    if (old.work.index() != node.work.index())
      return Difference{cudaGraphExecUpdateErrorNodeTypeChanged, handle};
    if (!can_become(old, node.work)) return Difference{cudaGraphExecUpdateErrorParametersChanged, handle};
    nodes_.emplace_back(&old, &node);
    for (std::size_t i = 0; i < old.bodies.size(); ++i) {
      if (const auto difference = match(table_[old.bodies[i]], table_[node.bodies[i]])) return difference;
    }
    return std::nullopt;
  }

  GraphTable& table_;
  std::vector<std::pair<Graph*, const Graph*>> graphs_;
  std::vector<NodePair> nodes_;
};

Node& node_in_executable(Handle executable, Handle node, GraphState& state) {
  state.executable(executable);
  Graph& whole = state.table[executable];
  const std::vector<Graph*> family =
      whole.original == graph_of(node) ? std::vector{&whole} : state.table.family_of(whole);
  const auto graph = std::ranges::find(family, graph_of(node), &Graph::original);
  require(graph != family.end() && (*graph)->nodes.contains(number_of(node)), Reason::unknown_node);
  return (*graph)->nodes.at(number_of(node));
}

bool suits_a_branch(const Node& node) {
  using namespace protocol;
  return node.is<NoWork, Launch, Copy, Fill, ChildGraph, Branching>();
}

void require_instantiable(Graph& graph, GraphTable& table, ApiCall& call) {
  const auto check = [&](bool holds, std::uint64_t result, Reason reason) {
    if (!holds) call.give(protocol::Instantiate::Answer{0, result});
    require(holds, reason);
  };
  constexpr std::uint64_t condition_unused = 5;  // From CUDA 12.3.
  for (const Graph* member : table.family_of(graph)) {
    check(member->order().size() == member->nodes.size(), cudaGraphInstantiateInvalidStructure,
          Reason::cyclic_graph);
    for (const auto& [address, condition] : member->conditions)
      check(condition.has_a_node, condition_unused, Reason::bad_condition);
    for (const auto& [number, node] : member->nodes) {
      for (const Handle body : node.is<protocol::Branching>() ? node.bodies : std::vector<Handle>()) {
        for (const auto& [inner_number, inner] : table[body].nodes)
          check(suits_a_branch(inner), cudaGraphInstantiateNodeOperationNotSupported, Reason::bad_node);
      }
    }
  }
}

}  // namespace

void perform(const protocol::Instantiate& command, ApiCall& call) {
  constexpr std::uint64_t known_flags =
      cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUpload |
      cudaGraphInstantiateFlagDeviceLaunch | cudaGraphInstantiateFlagUseNodePriority;
  GraphState& state = graphs_of(call.context);
  Graph& graph = state.table.graph(command.graph);
  require((command.flags & ~known_flags) == 0, Reason::unknown_flag);
  require(!state.table.contains(graph.instance) || !state.table.is_unique(graph), Reason::graph_owns_memory,
          cudaErrorNotSupported);
  require_instantiable(graph, state.table, call);
  graph.instance = copy_graph(graph, Graph::Owner::executable, 0, state).handle;
  state.executables[graph.instance] = {command.flags & ~std::uint64_t{cudaGraphInstantiateFlagUpload}};
  call.give(protocol::Instantiate::Answer{graph.instance, cudaGraphInstantiateSuccess});
}

// A failure is no finding: a program tries an update, and instantiates again if it fails.
void perform(const protocol::UpdateExecutable& command, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  call.give(Difference{cudaGraphExecUpdateError});
  state.executable(command.executable);
  Matcher matcher(state.table);
  const std::optional<Difference> difference =
      matcher.match(state.table[command.executable], state.table.graph(command.graph));
  call.give(difference.value_or(Difference{}));
  if (difference) throw EndCall(cudaErrorGraphExecUpdateFailure);
  matcher.update();
}

void perform(const protocol::SetNode& command, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  Node& node = command.executable ? node_in_executable(*command.executable, command.node, state)
                                  : state.table.node(command.node);
  require(command.work.has_value(), Reason::bad_node);
  require(command.work->index() == node.work.index(), Reason::wrong_node_type);
  require(!node.is<protocol::NodeAllocation, protocol::Free, protocol::Branching>(),
          Reason::unchangeable_node);
  require(!command.executable || can_become(node, *command.work), Reason::unchangeable_node);
  require_valid(*command.work, call);
  if (const auto* child = std::get_if<protocol::ChildGraph>(&*command.work)) {
    Graph& given = state.table[child->graph];
    if (command.executable) {
      Matcher matcher(state.table);
      require(!matcher.match(state.table[node.bodies.at(0)], given), Reason::unchangeable_node,
              cudaErrorGraphExecUpdateFailure);
      return matcher.update();
    }
    const Handle body = copy_graph(given, Graph::Owner::node, graph_of(command.node), state).handle;
    destroy_graph(std::exchange(node.bodies.at(0), body), call.context);
  }
  node.work = *command.work;
  node.other_work.reset();
  node.stack = call.stack;
}

void perform(const protocol::EnableNode& command, ApiCall& call) {
  Node& node = node_in_executable(command.executable, command.node, graphs_of(call.context));
  require(node.is<protocol::Launch, protocol::Copy, protocol::Fill>(), Reason::wrong_node_type);
  node.is_enabled = command.enables.value_or(node.is_enabled);
  call.give(unsigned{node.is_enabled});
}

}  // namespace cugrade::device
