// What a capture makes of every other call: a node, an error, or nothing.

#include "device/graphs/capture.hpp"

namespace cugrade::device {
namespace {

using protocol::Awaited;

template <class Kind, class... Kinds>
constexpr bool is_among = (std::is_same_v<Kind, Kinds> || ...);

/// Each `take` says whether it has dealt with the command.
class CaptureRules {
 public:
  CaptureRules(const protocol::Command& command, ApiCall& call)
      : command_(command), call_(call), state_(graphs_of(call.context)) {}

  bool take(const protocol::Synchronize& wait) { return take_wait(wait.awaited, wait.handle); }
  bool take(const protocol::Poll& poll) { return take_wait(poll.awaited, poll.handle); }

  bool take(const protocol::TimeEvents& timing) {
    for (const Handle event : {timing.start, timing.stop})
      require(event_point(event) == nullptr, Reason::captured_event, cudaErrorCapturedEvent);
    return false;
  }

  bool take(const protocol::RecordEvent& record) {
    call_.context.streams.event(record.event);
    CapturePoint* point = point_for_work(record.stream);
    if (point == nullptr) {
      state_.captured_events.erase(record.event);
    } else if (record.flags == cudaEventRecordExternal) {
      append(*point, {protocol::RecordEvent{record.event}});
    } else {
      growing_graph(*point, state_);
      state_.captured_events[record.event] = *point;
    }
    return point != nullptr;
  }

  bool take(const protocol::WaitForEvent& wait) {
    const bool was_recorded = call_.context.streams.event(wait.event).recording != nullptr;
    CapturePoint* point = point_for_work(wait.stream);
    if (point != nullptr && wait.flags == cudaEventWaitExternal) {
      append(*point, {protocol::WaitForEvent{0, wait.event}});
    } else if (const CapturePoint* mark = event_point(wait.event)) {
      join(wait.stream, *mark);
    } else if (point == nullptr) {
      return false;
    } else if (was_recorded) {
      invalidate({point->capture.get()}, cudaErrorStreamCaptureIsolation, Reason::waits_outside_capture);
    }
    return true;
  }

  bool take(const protocol::Allocate& allocation) {
    CapturePoint* point = allocation.stream ? point_for_work(*allocation.stream) : nullptr;
    if (point == nullptr) return take_unsafe();
    call_.give(protocol::Address{0});
    if (allocation.size[0] > 0)
      call_.give(std::get<protocol::NodeAllocation>(
                     append(*point, {protocol::NodeAllocation{allocation.size[0]}}).work)
                     .address);
    return true;
  }

  bool take(const protocol::Free& free) {
    CapturePoint* point = free.stream ? point_for_work(*free.stream) : nullptr;
    if (point == nullptr) return take_unsafe();
    if (free.address != 0) append(*point, {free});
    return true;
  }

  bool take(const protocol::DestroyStream& destruction) {
    CapturePoint* point = destruction.stream > thread_stream ? point_of(destruction.stream, state_) : nullptr;
    if (point == nullptr) return false;
    point->is_blocking = false;
    if (point->capture->first_stream == destruction.stream)
      close_capture(*point->capture, false, call_.context);
    return false;
  }

  bool take(const protocol::AskStream& question) {
    point_for_work(question.stream);
    return false;
  }

  bool take(const protocol::DestroyEvent& destruction) {
    state_.captured_events.erase(destruction.event);
    return false;
  }

  template <class Kind>
  bool take(const Kind& command) {
    using namespace protocol;
    if constexpr (is_among<Kind, BeginCapture, EndCapture, AskCapture, SteerCapture>) {
      return false;
    } else if constexpr (is_among<Kind, LaunchGraph, UploadGraph>) {
      return take_uncapturable(command.stream);
    } else if constexpr (is_among<Kind, Register, AllocateArray, FreeArray, Instantiate>) {
      return take_unsafe();
    } else if constexpr (is_among<Kind, HostFunction>) {
      return command.takes_the_stream ? take_uncapturable(command.stream) : take_work({command});
    } else if constexpr (is_among<Kind, Launch, Copy, Fill>) {
      return take_work({command});
    } else {
      return stream_in(command_) != nullptr && take_work({Launch{}, std::make_shared<Command>(command_)});
    }
  }

 private:
  static void invalidate(const std::vector<Capture*>& captures, cudaError_t code, Reason reason) {
    for (Capture* capture : captures) capture->is_invalid = true;
    require(captures.empty(), reason, code);
  }

  /// Null if work in the stream runs as usual.
  CapturePoint* point_for_work(Handle stream) {
    call_.context.streams.stream(stream);
    invalidate(implied_captures(stream, state_), cudaErrorStreamCaptureImplicit,
               Reason::default_stream_in_capture);
    return point_of(stream, state_);
  }

  /// Null unless the event was last recorded in a capture, which must still be going on.
  const CapturePoint* event_point(Handle event) const {
    const auto found = state_.captured_events.find(event);
    if (found == state_.captured_events.end()) return nullptr;
    require(!found->second.capture->has_ended, Reason::captured_event);
    return &found->second;
  }

  const Node& append(CapturePoint& point, Node node) {
    Graph& graph = growing_graph(point, state_);
    node.after = point.last_nodes;
    std::erase_if(node.after, [&](NodeNumber number) { return !graph.nodes.contains(number); });
    point.last_nodes = {add_node(graph, std::move(node), call_)};
    return graph.nodes.at(point.last_nodes[0]);
  }

  void join(Handle stream, const CapturePoint& mark) {
    const Handle key = capture_key(stream, state_);
    if (key == legacy_stream)
      invalidate({mark.capture.get()}, cudaErrorStreamCaptureImplicit, Reason::default_stream_in_capture);
    growing_graph(mark, state_);
    const bool is_blocking = (call_.context.streams.stream(stream).flags & cudaStreamNonBlocking) == 0;
    CapturePoint& point =
        state_.captured_streams.try_emplace(key, CapturePoint{mark.capture, {}, is_blocking}).first->second;
    if (point.capture != mark.capture)
      invalidate({point.capture.get(), mark.capture.get()}, cudaErrorStreamCaptureMerge,
                 Reason::merges_captures);
    follow(point, mark.last_nodes);
  }

  // Not all that names a stream is work, so the rehearsal decides.
  bool take_work(Node node) {
    const Handle* named = stream_in(command_);
    const Handle stream = named != nullptr ? *named : 0;
    CapturePoint* point = point_of(stream, state_);
    if (point == nullptr && implied_captures(stream, state_).empty()) return false;
    try {
      if (!rehearse(command_, call_)) return true;
    } catch (const EndCall&) {
      if (point != nullptr && std::holds_alternative<protocol::Launch>(command_))
        point->capture->is_invalid = true;
      throw;
    }
    if (named == nullptr) return take_uncapturable(stream);
    append(*point_for_work(stream), std::move(node));
    return true;
  }

  bool take_uncapturable(Handle stream) {
    if (const CapturePoint* point = point_for_work(stream))
      invalidate({point->capture.get()}, cudaErrorStreamCaptureUnsupported, Reason::illegal_in_capture);
    return false;
  }

  bool take_wait(Awaited awaited, Handle handle) {
    if (awaited == Awaited::stream) take_uncapturable(handle);
    if (const CapturePoint* mark = awaited == Awaited::event ? event_point(handle) : nullptr)
      invalidate({mark->capture.get()}, cudaErrorCapturedEvent, Reason::captured_event);
    return take_unsafe(awaited == Awaited::device);
  }

  /// For a call that a graph would not repeat. The modes of the thread and of each capture say if it is
  /// allowed.
  bool take_unsafe(bool is_never_allowed = false) {
    const auto known = state_.thread_modes.find(call_.thread);
    const cudaStreamCaptureMode mode =
        known == state_.thread_modes.end() ? cudaStreamCaptureModeGlobal : known->second;
    std::vector<Capture*> offended;
    for (const auto& [stream, point] : state_.captured_streams) {
      const Capture& capture = *point.capture;
      const bool forbids =
          capture.thread == call_.thread
              ? mode != cudaStreamCaptureModeRelaxed && capture.mode != cudaStreamCaptureModeRelaxed
              : mode == cudaStreamCaptureModeGlobal && capture.mode == cudaStreamCaptureModeGlobal;
      if (forbids || is_never_allowed) offended.push_back(point.capture.get());
    }
    invalidate(offended, cudaErrorStreamCaptureUnsupported, Reason::illegal_in_capture);
    return false;
  }

  const protocol::Command& command_;
  ApiCall& call_;
  GraphState& state_;
};

}  // namespace

void perform_or_capture(const protocol::Command& command, ApiCall& call) {
  CaptureRules rules(command, call);
  if (std::visit([&](const auto& kind) { return rules.take(kind); }, command)) return;
  perform_any(command, call);
  if (const auto* free = std::get_if<protocol::Free>(&command))
    note_freed(free->address, graphs_of(call.context));
}

}  // namespace cugrade::device
