#pragma once

// Graphs and captures. A node holds the command that would do its work in a stream.

#include <variant>
#include <vector>

#include "protocol/commands.hpp"

namespace cugrade::protocol {

// What a node does, where no command says it.

struct NoWork {
  static auto members(auto& /*self*/) { return std::tie(); }
};

struct ChildGraph {
  Handle graph = 0;

  static auto members(auto& self) { return std::tie(self.graph); }
};

struct NodeAllocation {
  std::uint64_t size = 0;
  /// The program asks for plain memory on this device.
  bool is_on_device = true;
  /// The device chooses it.
  Address address = 0;

  static auto members(auto& self) { return std::tie(self.size, self.is_on_device, self.address); }
};

/// A conditional node.
struct Branching {
  /// As cudaGraphConditionalNodeType.
  enum class Kind : std::uint32_t { if_else, loop, choice };

  /// The handle is where its value lies in device memory.
  Address condition = 0;
  Kind kind = Kind::if_else;
  std::uint32_t bodies = 0;

  static auto members(auto& self) { return std::tie(self.condition, self.kind, self.bodies); }
};

using NodeWork = std::variant<NoWork, Launch, Copy, Fill, HostFunction, ChildGraph, WaitForEvent, RecordEvent,
                              NodeAllocation, Free, Branching>;

/// An array of handles in the guest, which the device fills. The call's result is the count to report.
struct HandleList {
  Address place = 0;
  std::uint64_t room = 0;

  static auto members(auto& self) { return std::tie(self.place, self.room); }
};

// Captures.

struct BeginCapture {
  static constexpr CallClass call_class = CallClass::event;

  Handle stream = 0;
  std::uint32_t mode = 0;
  /// To add to, after these nodes. Empty for a new graph.
  std::optional<Handle> graph;
  std::vector<Handle> after;

  static auto members(auto& self) { return std::tie(self.stream, self.mode, self.graph, self.after); }
};

struct EndCapture {
  static constexpr CallClass call_class = CallClass::event;

  Handle stream = 0;

  static auto members(auto& self) { return std::tie(self.stream); }
};

struct AskCapture {
  static constexpr CallClass call_class = CallClass::query;
  struct Answer {
    std::uint64_t status = 0;
    std::uint64_t id = 0;
    Handle graph = 0;
    std::uint64_t last_nodes = 0;
  };

  Handle stream = 0;
  HandleList last_nodes;

  static auto members(auto& self) { return std::tie(self.stream, self.last_nodes); }
};

/// Says which nodes the stream's next work follows.
struct SteerCapture {
  static constexpr CallClass call_class = CallClass::event;

  Handle stream = 0;
  std::vector<Handle> after;
  std::uint32_t flags = 0;

  static auto members(auto& self) { return std::tie(self.stream, self.after, self.flags); }
};

struct ExchangeCaptureMode {
  static constexpr CallClass call_class = CallClass::query;

  std::uint32_t mode = 0;

  static auto members(auto& self) { return std::tie(self.mode); }
};

// Graphs.

struct CreateGraph {
  static constexpr CallClass call_class = CallClass::event;

  std::uint32_t flags = 0;
  /// To clone.
  std::optional<Handle> original;

  static auto members(auto& self) { return std::tie(self.flags, self.original); }
};

struct DestroyInGraphs {
  static constexpr CallClass call_class = CallClass::event;
  enum class Thing : std::uint8_t { graph, node, executable };

  Thing thing = Thing::graph;
  Handle handle = 0;

  static auto members(auto& self) { return std::tie(self.thing, self.handle); }
};

struct AddNode {
  static constexpr CallClass call_class = CallClass::event;
  struct Answer {
    Handle node = 0;
    /// Of an allocation.
    Address address = 0;
  };

  Handle graph = 0;
  std::vector<Handle> after;
  /// Empty if the program's parameters are null, or of no known type.
  std::optional<NodeWork> work;

  static auto members(auto& self) { return std::tie(self.graph, self.after, self.work); }
};

struct SetNode {
  static constexpr CallClass call_class = CallClass::event;

  /// If there is one, only its copy of the node changes.
  std::optional<Handle> executable;
  Handle node = 0;
  std::optional<NodeWork> work;

  static auto members(auto& self) { return std::tie(self.executable, self.node, self.work); }
};

/// The result says whether it is enabled.
struct EnableNode {
  static constexpr CallClass call_class = CallClass::event;

  Handle executable = 0;
  Handle node = 0;
  /// Empty only to ask.
  std::optional<bool> enables;

  static auto members(auto& self) { return std::tie(self.executable, self.node, self.enables); }
};

struct ChangeEdges {
  static constexpr CallClass call_class = CallClass::event;

  Handle graph = 0;
  std::vector<Handle> from;
  std::vector<Handle> to;
  bool adds = true;

  static auto members(auto& self) { return std::tie(self.graph, self.from, self.to, self.adds); }
};

struct AskGraph {
  static constexpr CallClass call_class = CallClass::query;
  enum class Topic : std::uint8_t {
    // Lists, of a graph
    nodes,
    roots,
    edge_starts,
    edge_ends,
    // Lists, of a node
    dependencies,
    dependents,
    bodies,
    // Of a node
    type,
    /// The bytes of a NodeWork, which must have the index `other`.
    work,
    /// Its copy in the graph `other`.
    twin,
    // Of an executable
    flags,
  };

  Topic topic = Topic::nodes;
  Handle subject = 0;
  std::uint64_t other = 0;
  HandleList list;

  static auto members(auto& self) { return std::tie(self.topic, self.subject, self.other, self.list); }
};

struct CreateCondition {
  static constexpr CallClass call_class = CallClass::event;

  Handle graph = 0;
  std::uint32_t value = 0;
  std::uint32_t flags = 0;

  static auto members(auto& self) { return std::tie(self.graph, self.value, self.flags); }
};

// Executable graphs.

struct Instantiate {
  static constexpr CallClass call_class = CallClass::event;
  struct Answer {
    Handle executable = 0;
    /// A cudaGraphInstantiateResult.
    std::uint64_t result = 1;
  };

  Handle graph = 0;
  std::uint64_t flags = 0;

  static auto members(auto& self) { return std::tie(self.graph, self.flags); }
};

struct UpdateExecutable {
  static constexpr CallClass call_class = CallClass::event;
  struct Answer {
    /// A cudaGraphExecUpdateResult.
    std::uint64_t result = 0;
    Handle node = 0;
  };

  Handle executable = 0;
  Handle graph = 0;

  static auto members(auto& self) { return std::tie(self.executable, self.graph); }
};

struct UploadGraph {
  static constexpr CallClass call_class = CallClass::event;

  Handle executable = 0;
  Handle stream = 0;

  static auto members(auto& self) { return std::tie(self.executable, self.stream); }
};

struct LaunchGraph {
  static constexpr CallClass call_class = CallClass::launch;

  Handle executable = 0;
  Handle stream = 0;
  /// For the events that it records.
  std::uint64_t busy_nanoseconds = 0;

  static auto members(auto& self) { return std::tie(self.executable, self.stream, self.busy_nanoseconds); }
};

// What graphs hold.

/// The result is in bytes.
struct AskGraphMemory {
  static constexpr CallClass call_class = CallClass::query;
  enum class Topic : std::uint8_t { amount, forget_peak, trim };

  Topic topic = Topic::amount;
  std::int32_t device = 0;
  /// A cudaGraphMemAttributeType.
  std::uint32_t attribute = 0;

  static auto members(auto& self) { return std::tie(self.topic, self.device, self.attribute); }
};

struct CreateUserObject {
  static constexpr CallClass call_class = CallClass::event;

  HostFunction destructor;
  std::uint32_t references = 0;
  std::uint32_t flags = 0;

  static auto members(auto& self) { return std::tie(self.destructor, self.references, self.flags); }
};

struct ReferToUserObject {
  static constexpr CallClass call_class = CallClass::event;

  Handle object = 0;
  /// Negative to release.
  std::int64_t count = 0;
  /// Who holds the references, if not the program.
  std::optional<Handle> graph;
  std::uint32_t flags = 0;

  static auto members(auto& self) { return std::tie(self.object, self.count, self.graph, self.flags); }
};

}  // namespace cugrade::protocol
