#include "device/graphs/graph.hpp"

#include <algorithm>
#include <set>

#include "device/end_call.hpp"

namespace cugrade::device {

std::vector<NodeNumber> Graph::numbers_of(const std::vector<Handle>& handles) const {
  std::vector<NodeNumber> numbers;
  for (const Handle node : handles) {
    require(graph_of(node) == handle && nodes.contains(number_of(node)), Reason::unknown_node);
    numbers.push_back(number_of(node));
  }
  require(std::set(numbers.begin(), numbers.end()).size() == numbers.size(), Reason::repeated_edge);
  return numbers;
}

std::vector<NodeNumber> Graph::leaves() const {
  std::set<NodeNumber> followed;
  for (const auto& [number, node] : nodes) followed.insert(node.after.begin(), node.after.end());
  std::vector<NodeNumber> found;
  for (const auto& [number, node] : nodes) {
    if (!followed.contains(number)) found.push_back(number);
  }
  return found;
}

std::vector<NodeNumber> Graph::order() const {
  std::vector<std::vector<NodeNumber>> followers(nodes_made + 1);
  std::vector<std::size_t> awaited(nodes_made + 1);
  std::set<NodeNumber> ready;
  for (const auto& [number, node] : nodes) {
    for (const NodeNumber earlier : node.after) followers[earlier].push_back(number);
    awaited[number] = node.after.size();
    if (node.after.empty()) ready.insert(number);
  }
  std::vector<NodeNumber> ordered;
  while (!ready.empty()) {
    ordered.push_back(ready.extract(ready.begin()).value());
    for (const NodeNumber follower : followers[ordered.back()]) {
      if (--awaited[follower] == 0) ready.insert(follower);
    }
  }
  return ordered;
}

Graph& GraphTable::create(Graph::Owner owner, Handle parent) {
  constexpr int deepest_nesting = 100;
  int depth = 0;
  for (Handle above = parent; above != 0; above = graphs_.at(above).parent) ++depth;
  if (depth > deepest_nesting) throw Unsupported{.detail = "graphs that are nested over 100 deep"};
  const Handle handle = 0x5d00'0000'0000 + (++graphs_made_ << 32);
  return graphs_[handle] = {handle, owner, parent};
}

Graph& GraphTable::copy(const Graph& original, Graph::Owner owner, Handle parent) {
  Graph& twin = create(owner, parent);
  twin = {twin.handle,
          owner,
          parent,
          original.handle,
          0,
          original.nodes,
          original.nodes_made,
          original.conditions,
          original.user_objects};
  const Graph::Owner of_bodies = owner == Graph::Owner::executable ? owner : Graph::Owner::node;
  for (auto& [number, node] : twin.nodes) {
    for (Handle& body : node.bodies) body = copy(graphs_.at(body), of_bodies, twin.handle).handle;
  }
  return twin;
}

void GraphTable::destroy(Handle handle) {
  for (const Graph* member : family_of(graphs_.at(handle))) graphs_.erase(Handle{member->handle});
}

Graph& GraphTable::graph(Handle handle) {
  const auto found = graphs_.find(handle);
  require(found != graphs_.end() && found->second.owner != Graph::Owner::executable, Reason::unknown_graph);
  return found->second;
}

Node& GraphTable::node(Handle handle) {
  require(contains(graph_of(handle)) && graph(graph_of(handle)).nodes.contains(number_of(handle)),
          Reason::unknown_node);
  return graphs_.at(graph_of(handle)).nodes.at(number_of(handle));
}

std::vector<Graph*> GraphTable::family_of(Graph& graph) {
  std::vector<Graph*> family{&graph};
  for (std::size_t i = 0; i < family.size(); ++i) {
    for (const auto& [number, node] : family[i]->nodes) {
      for (const Handle body : node.bodies) family.push_back(&graphs_.at(body));
    }
  }
  return family;
}

bool GraphTable::is_unique(Graph& graph) {
  for (const Graph* member : family_of(graph)) {
    for (const auto& [number, node] : member->nodes) {
      if (node.is<protocol::NodeAllocation, protocol::Free, protocol::Branching>()) return true;
    }
  }
  return false;
}

}  // namespace cugrade::device
