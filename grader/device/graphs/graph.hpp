#pragma once

// Graphs as data. All are in one table: the program's own, the bodies of their nodes, and the copies that
// executable graphs run. A node's handle is its graph's plus its number, which copies keep.

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "device/streams.hpp"
#include "protocol/all_commands.hpp"

namespace cugrade::device {

/// Counts a graph's nodes from 1, in the order they were added.
using NodeNumber = std::uint32_t;

inline NodeNumber number_of(Handle node) { return static_cast<NodeNumber>(node); }
inline Handle graph_of(Handle node) { return node - number_of(node); }

struct Node {
  protocol::NodeWork work;
  /// Captured work that has no type of node, such as a library's. Then `work` is an empty Launch.
  std::shared_ptr<const protocol::Command> other_work;
  /// Where the program added or captured it.
  protocol::HostStack stack;
  std::vector<NodeNumber> after;
  std::vector<Handle> bodies;
  bool is_enabled = true;

  template <class... Kinds>
  bool is() const {
    return (std::holds_alternative<Kinds>(work) || ...);
  }
};

struct Condition {
  /// What each launch starts with.
  std::optional<std::uint32_t> value;
  bool has_a_node = false;
};

struct Graph {
  enum class Owner : std::uint8_t { program, node, capture, executable };

  Handle handle = 0;
  Owner owner = Owner::program;
  /// Of a body.
  Handle parent = 0;
  /// What it is a copy of.
  Handle original = 0;
  /// Its latest executable graph.
  Handle instance = 0;
  std::map<NodeNumber, Node> nodes;
  NodeNumber nodes_made = 0;
  std::map<protocol::Address, Condition> conditions;
  /// The references that it holds.
  std::map<Handle, std::uint64_t> user_objects;

  /// Throws EndCall unless they are different nodes of this graph.
  std::vector<NodeNumber> numbers_of(const std::vector<Handle>& handles) const;
  /// The nodes that nothing follows.
  std::vector<NodeNumber> leaves() const;
  /// Each node comes after its dependencies, and else in the order of adding. A cycle's nodes are missing.
  std::vector<NodeNumber> order() const;
};

/// A handle that is not live makes these throw an EndCall.
class GraphTable {
 public:
  Graph& create(Graph::Owner owner, Handle parent = 0);
  /// With its bodies.
  Graph& copy(const Graph& original, Graph::Owner owner, Handle parent = 0);
  void destroy(Handle handle);

  bool contains(Handle handle) const { return graphs_.contains(handle); }
  /// Any but an executable graph's.
  Graph& graph(Handle handle);
  Node& node(Handle handle);
  /// For a handle that came from the table.
  Graph& operator[](Handle handle) { return graphs_.at(handle); }

  /// The graph, its bodies, theirs and so on.
  std::vector<Graph*> family_of(Graph& graph);
  /// Whether the family allocates, frees or branches. Such a graph can have only one copy that runs.
  bool is_unique(Graph& graph);

 private:
  std::map<Handle, Graph> graphs_;
  Handle graphs_made_ = 0;
};

}  // namespace cugrade::device
