#pragma once

// What the calls that steer a capture share with the rules for all other calls.

#include "device/graphs/state.hpp"

namespace cugrade::device {

/// The stream's name among the captured ones. Here a thread's default stream is not the legacy one.
inline Handle capture_key(Handle stream, const GraphState& state) {
  return state.streams.spelled_out(stream);
}

/// Null unless the stream is being captured.
CapturePoint* point_of(Handle stream, GraphState& state);
/// The captures that work in `stream` would wait for without being told to.
std::vector<Capture*> implied_captures(Handle stream, const GraphState& state);
/// Throws EndCall if the capture is invalid. The cause has had its finding.
Graph& growing_graph(const CapturePoint& point, GraphState& state);
/// The stream's next work follows these nodes too.
void follow(CapturePoint& point, const std::vector<NodeNumber>& nodes);
/// Its streams run their work again. A graph that the program did not supply is destroyed unless it is kept.
void close_capture(Capture& capture, bool keeps_graph, Context& context);

}  // namespace cugrade::device
