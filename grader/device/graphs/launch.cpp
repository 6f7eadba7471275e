// Launching a graph. Each chain of nodes gets a stream, so nodes with no path between them are unordered.

#include <algorithm>
#include <cstring>

#include "device/graphs/state.hpp"

namespace cugrade::device {
namespace {

/// The streams of one graph's nodes. The first is the caller's, which in the end waits for the others.
class Chains {
 public:
  Chains(Streams& streams, Handle first) : streams_(streams), handles_{first}, start_(tail_of(first)) {}
  Chains(const Chains&) = delete;
  Chains& operator=(const Chains&) = delete;
  ~Chains() {  // NOLINT(bugprone-exception-escape): its streams are live
    for (std::size_t i = 1; i < handles_.size(); ++i) {
      streams_.hold(streams_.stream(handles_[0]), tail_of(handles_[i]));
      streams_.destroy_stream(handles_[i]);
    }
  }

  /// A stream that waits for the node's dependencies, and for nothing else.
  Handle stream_for(const Node& node) {
    const auto ends_a_chain = [&](NodeNumber number) { return ends_.at(number).is_last; };
    const auto followed = std::ranges::find_if(node.after, ends_a_chain);
    Handle stream = handles_[0];
    if (followed != node.after.end()) {
      ends_.at(*followed).is_last = false;
      stream = ends_.at(*followed).stream;
    } else if (!ends_.empty()) {
      stream = handles_.emplace_back(streams_.create_stream(cudaStreamNonBlocking, lowest_priority));
      streams_.hold(streams_.stream(stream), start_);
    }
    for (const NodeNumber earlier : node.after) {
      if (ends_.at(earlier).stream != stream)
        streams_.hold(streams_.stream(stream), ends_.at(earlier).milestone);
    }
    return stream;
  }

  void note_end(NodeNumber number, Handle stream) { ends_[number] = {stream, tail_of(stream)}; }

 private:
  struct NodeEnd {
    Handle stream = 0;
    Milestone milestone;
    bool is_last = true;
  };

  Milestone tail_of(Handle stream) const { return streams_.tail_of(streams_.stream(stream)); }

  Streams& streams_;
  std::vector<Handle> handles_;
  Milestone start_;
  std::map<NodeNumber, NodeEnd> ends_;
};

class GraphLaunch {
 public:
  GraphLaunch(ApiCall& call, std::uint64_t busy_nanoseconds)
      : call_(call),
        context_(call.context),
        state_(graphs_of(context_)),
        busy_nanoseconds_(busy_nanoseconds) {}

  void set_conditions(Graph& graph, Handle stream) {
    for (const Graph* member : state_.table.family_of(graph)) {
      for (const auto& [address, condition] : member->conditions) {
        if (!condition.value) continue;
        context_.enqueue(context_.streams.stream(stream), {},
                         [&memory = context_.memory(), place = address, value = *condition.value] {
                           std::memcpy(memory.overwrite(place, sizeof value), &value, sizeof value);
                         });
      }
    }
  }

  void run(const Graph& graph, Handle stream) {
    Chains chains(context_.streams, stream);
    for (const NodeNumber number : graph.order()) {
      const Node& node = graph.nodes.at(number);
      const Handle own_stream = chains.stream_for(node);
      if (node.is_enabled) run(node, own_stream);
      chains.note_end(number, own_stream);
    }
  }

 private:
  void run(const Node& node, Handle stream) {
    if (node.is<protocol::ChildGraph>()) return run(state_.table[node.bodies.at(0)], stream);
    if (const auto* branching = std::get_if<protocol::Branching>(&node.work))
      return branch(*branching, node.bodies, stream);
    if (const auto* allocation = std::get_if<protocol::NodeAllocation>(&node.work))
      return allocate_graph_memory(allocation->address, context_);
    std::optional<protocol::Command> command = command_of(node, stream);
    if (!command) return;
    if (auto* record = std::get_if<protocol::RecordEvent>(&*command)) {
      record->busy_nanoseconds = busy_nanoseconds_;
      state_.captured_events.erase(record->event);
    }
    ApiCall of_node{context_, call_.step, node.stack, {}, call_.thread, true};
    perform_any(*command, of_node);
    if (const auto* free = std::get_if<protocol::Free>(&node.work)) note_freed(free->address, state_);
  }

  // Only the work before the node can say what follows, so that work runs now.
  std::uint32_t value_of(protocol::Address condition, Handle stream) {
    context_.run_ahead(context_.streams.tail_of(context_.streams.stream(stream)));
    std::uint32_t value = 0;
    std::memcpy(&value, context_.memory().read(condition, sizeof value), sizeof value);
    return value;
  }

  void branch(const protocol::Branching& branching, const std::vector<Handle>& bodies, Handle stream) {
    using Kind = protocol::Branching::Kind;
    if (branching.kind == Kind::loop) {
      while (value_of(branching.condition, stream) != 0) {
        run(state_.table[bodies.at(0)], stream);
        // No kernel would end the loop.
        if (context_.experiment.skip_kernels) break;
      }
      return;
    }
    const std::uint32_t value = value_of(branching.condition, stream);
    const std::size_t chosen = branching.kind == Kind::choice ? value : value == 0 ? 1 : 0;
    if (chosen < bodies.size()) run(state_.table[bodies[chosen]], stream);
  }

  ApiCall& call_;
  Context& context_;
  GraphState& state_;
  std::uint64_t busy_nanoseconds_;
};

}  // namespace

void perform(const protocol::UploadGraph& command, ApiCall& call) {
  Streams& streams = call.context.streams;
  streams.hold(streams.stream(command.stream),
               graphs_of(call.context).executable(command.executable).last_launch);
}

void perform(const protocol::LaunchGraph& command, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  Executable& executable = state.executable(command.executable);
  Graph& graph = state.table[command.executable];
  perform(protocol::UploadGraph{command.executable, command.stream}, call);
  prepare_graph_memory(graph, (executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0,
                       command.stream, call);
  GraphLaunch launch(call, command.busy_nanoseconds);
  launch.set_conditions(graph, command.stream);
  launch.run(graph, command.stream);
  executable.last_launch = call.context.streams.tail_of(call.context.streams.stream(command.stream));
}

}  // namespace cugrade::device
