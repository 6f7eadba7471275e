#pragma once

// All that the device knows of graphs. It is made at a program's first use of them.
//
// A node is checked by rehearsing its command: the command is performed up to the point where it would queue
// work. A launch performs the commands in earnest, in streams that are ordered as the nodes are. So the
// errors, the checkers and the virtual clock treat a graph's work like any other.

#include <set>

#include "device/graphs/api.hpp"
#include "device/graphs/graph.hpp"

namespace cugrade::device {

struct Executable {
  std::uint64_t flags = 0;
  /// Its launches never overlap.
  Milestone last_launch;
};

/// The memory of an allocation node, which has the same address at each launch.
struct GraphMemory {
  std::size_t size = 0;
  std::uint64_t tag = 0;
  Handle graph = 0;
  bool is_freed_in_its_graph = false;
  /// As the calls so far leave it. A free may still be in the queue.
  bool is_allocated = false;
};

struct UserObject {
  protocol::HostFunction destructor;
  /// The program's own.
  std::uint64_t references = 0;
  /// Those of all graphs.
  std::uint64_t references_in_graphs = 0;
};

struct Capture {
  Handle graph = 0;
  Handle first_stream = 0;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::uint32_t thread = 0;
  std::uint64_t id = 0;
  bool is_invalid = false;
  bool has_ended = false;
};

/// Where a stream or an event stands in a capture.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<NodeNumber> last_nodes;
  /// The stream and the default stream wait for one another.
  bool is_blocking = false;
};

struct GraphState {
  explicit GraphState(const Streams& of_the_context) : streams(of_the_context) {}

  const Streams& streams;
  GraphTable table;
  /// By the handle of the copy that each runs.
  std::map<Handle, Executable> executables;

  std::map<Handle, CapturePoint> captured_streams;
  std::map<Handle, CapturePoint> captured_events;
  std::map<std::uint32_t, cudaStreamCaptureMode> thread_modes;
  std::uint64_t captures_begun = 0;

  std::map<protocol::Address, GraphMemory> memory;
  /// A card keeps what graphs have freed until it is trimmed.
  std::uint64_t kept_bytes = 0;
  std::uint64_t most_kept_bytes = 0;

  std::map<Handle, UserObject> user_objects;
  std::uint64_t user_objects_made = 0;

  /// Throws EndCall if there is none.
  Executable& executable(Handle handle);
};

GraphState& graphs_of(Context& context);

// nodes.cpp

/// Where a command names its stream; null if it has none or is a blocking call.
const Handle* stream_in(const protocol::Command& command);
/// What does the node's work in `stream`, if a command does.
std::optional<protocol::Command> command_of(const Node& node, Handle stream);
/// Throws what the command would. True if it got as far as queueing work, which it then did not; else it is
/// done.
bool rehearse(const protocol::Command& command, ApiCall& call);
/// Throws unless a node can do this work.
void require_valid(const protocol::NodeWork& work, ApiCall& call);
/// Gives the node its bodies, memory or condition, and a number.
NodeNumber add_node(Graph& graph, Node node, ApiCall& call);
/// Fills the program's array, and returns the count that it is told.
std::uint64_t send_list(std::vector<Handle> handles, const protocol::HandleList& list, Guest& guest);

// memory.cpp

protocol::Address reserve_graph_memory(const Graph& graph, std::size_t size, ApiCall& call);
void claim_graph_free(const Graph& graph, protocol::Address address, GraphState& state);
/// Refuses a launch that would allocate or free twice, unless it `frees_first`.
void prepare_graph_memory(Graph& graph, bool frees_first, Handle stream, ApiCall& call);
void allocate_graph_memory(protocol::Address address, Context& context);
void note_freed(protocol::Address address, GraphState& state);

/// While it lives, the graphs' memory that a command may reach is allocated.
class MemoryLoan {
 public:
  MemoryLoan(const protocol::Command& command, Context& context);
  MemoryLoan(const MemoryLoan&) = delete;
  MemoryLoan& operator=(const MemoryLoan&) = delete;
  ~MemoryLoan();

 private:
  Context& context_;
  std::vector<protocol::Address> lent_;
};

// lifetimes.cpp

/// These copy and destroy a graph together with its references to user objects.
Graph& copy_graph(Graph& original, Graph::Owner owner, Handle parent, GraphState& state);
void destroy_graph(Handle handle, Context& context);

}  // namespace cugrade::device
