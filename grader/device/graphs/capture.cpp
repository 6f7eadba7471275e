// Beginning, steering and ending a capture.

#include "device/graphs/capture.hpp"

#include <algorithm>

namespace cugrade::device {
namespace {

cudaStreamCaptureMode checked_mode(std::uint32_t mode) {
  require(mode <= cudaStreamCaptureModeRelaxed, Reason::unknown_flag);
  return static_cast<cudaStreamCaptureMode>(mode);
}

bool has_all_joined(const CapturePoint& end, const Graph& graph, const GraphState& state) {
  std::set<NodeNumber> joined;
  for (std::vector<NodeNumber> open = end.last_nodes; !open.empty();) {
    const auto node = graph.nodes.find(open.back());
    open.pop_back();
    if (node != graph.nodes.end() && joined.insert(node->first).second)
      open.insert(open.end(), node->second.after.begin(), node->second.after.end());
  }
  for (const auto& [stream, point] : state.captured_streams) {
    for (const NodeNumber number : point.last_nodes) {
      if (point.capture == end.capture && graph.nodes.contains(number) && !joined.contains(number))
        return false;
    }
  }
  return true;
}

CapturePoint& captured_point(Handle stream, Context& context) {
  context.streams.stream(stream);
  CapturePoint* point = point_of(stream, graphs_of(context));
  require(point != nullptr, Reason::not_capturing, cudaErrorIllegalState);
  return *point;
}

}  // namespace

bool is_capturing(const Context& context) {
  return context.graphs && !context.graphs->captured_streams.empty();
}

CapturePoint* point_of(Handle stream, GraphState& state) {
  const auto found = state.captured_streams.find(capture_key(stream, state));
  return found == state.captured_streams.end() ? nullptr : &found->second;
}

std::vector<Capture*> implied_captures(Handle stream, const GraphState& state) {
  std::vector<Capture*> captures;
  for (const auto& [key, point] : state.captured_streams) {
    if (point.is_blocking && capture_key(stream, state) == legacy_stream)
      captures.push_back(point.capture.get());
  }
  return captures;
}

Graph& growing_graph(const CapturePoint& point, GraphState& state) {
  if (point.capture->is_invalid) throw EndCall(cudaErrorStreamCaptureInvalidated);
  return state.table.graph(point.capture->graph);
}

void follow(CapturePoint& point, const std::vector<NodeNumber>& nodes) {
  for (const NodeNumber number : nodes) {
    if (std::ranges::count(point.last_nodes, number) == 0) point.last_nodes.push_back(number);
  }
}

void close_capture(Capture& capture, bool keeps_graph, Context& context) {
  GraphState& state = graphs_of(context);
  const Handle handle = capture.graph;
  capture.has_ended = true;
  std::erase_if(state.captured_streams, [](const auto& entry) { return entry.second.capture->has_ended; });
  if (!state.table.contains(handle) || state.table[handle].owner != Graph::Owner::capture) return;
  state.table[handle].owner = Graph::Owner::program;
  if (!keeps_graph) destroy_graph(handle, context);
}

void perform(const protocol::BeginCapture& command, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  const cudaStreamCaptureMode mode = checked_mode(command.mode);
  const bool is_blocking = (call.context.streams.stream(command.stream).flags & cudaStreamNonBlocking) == 0;
  const Handle key = capture_key(command.stream, state);
  require(key != legacy_stream, Reason::captures_default_stream, cudaErrorStreamCaptureUnsupported);
  if (const CapturePoint* point = point_of(key, state)) {
    if (key == thread_stream && point->capture->thread != call.thread)
      throw Unsupported{.detail = "captures of two threads' default streams at once"};
    throw EndCall(cudaErrorIllegalState, Reason::already_capturing);
  }
  const Graph& graph =
      command.graph ? state.table.graph(*command.graph) : state.table.create(Graph::Owner::capture);
  const Capture capture{graph.handle, key, mode, call.thread, ++state.captures_begun};
  const CapturePoint start{std::make_shared<Capture>(capture), graph.numbers_of(command.after), is_blocking};
  state.captured_streams[key] = start;
}

void perform(const protocol::EndCapture& command, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  call.give(Handle{0});
  const CapturePoint end = captured_point(command.stream, call.context);
  Capture& capture = *end.capture;
  if (capture.first_stream != capture_key(command.stream, state)) {
    capture.is_invalid = true;
    throw EndCall(cudaErrorStreamCaptureUnmatched, Reason::ends_in_other_stream);
  }
  try {
    require(capture.mode == cudaStreamCaptureModeRelaxed || capture.thread == call.thread,
            Reason::ends_in_other_thread, cudaErrorStreamCaptureWrongThread);
    require(has_all_joined(end, growing_graph(end, state), state), Reason::unjoined_capture,
            cudaErrorStreamCaptureUnjoined);
  } catch (const EndCall&) {
    close_capture(capture, false, call.context);
    throw;
  }
  close_capture(capture, true, call.context);
  call.give(capture.graph);
}

void perform(const protocol::AskCapture& command, ApiCall& call) {
  using Answer = protocol::AskCapture::Answer;
  call.context.streams.stream(command.stream);
  // Libraries ask this of every stream, and it must not cost a program that has no graphs.
  if (!is_capturing(call.context)) return call.give(Answer{});
  GraphState& state = graphs_of(call.context);
  if (!implied_captures(command.stream, state).empty()) throw EndCall(cudaErrorStreamCaptureImplicit);
  const CapturePoint* point = point_of(command.stream, state);
  if (point == nullptr) return call.give(Answer{});
  const Capture& capture = *point->capture;
  if (capture.is_invalid) return call.give(Answer{cudaStreamCaptureStatusInvalidated});
  std::vector<Handle> last_nodes(point->last_nodes.begin(), point->last_nodes.end());
  for (Handle& node : last_nodes) node += capture.graph;
  call.give(Answer{cudaStreamCaptureStatusActive, capture.id, capture.graph,
                   send_list(std::move(last_nodes), command.last_nodes, call.context.guest)});
}

void perform(const protocol::SteerCapture& command, ApiCall& call) {
  require(command.flags <= cudaStreamSetCaptureDependencies, Reason::unknown_flag);
  CapturePoint& point = captured_point(command.stream, call.context);
  const std::vector<NodeNumber> nodes =
      growing_graph(point, graphs_of(call.context)).numbers_of(command.after);
  if (command.flags == cudaStreamSetCaptureDependencies) point.last_nodes.clear();
  follow(point, nodes);
}

void perform(const protocol::ExchangeCaptureMode& command, ApiCall& call) {
  call.give(std::exchange(graphs_of(call.context).thread_modes[call.thread], checked_mode(command.mode)));
}

}  // namespace cugrade::device
