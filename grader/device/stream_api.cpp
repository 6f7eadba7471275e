// The API's streams, events, waits and host functions.

#include <algorithm>

#include "device/api.hpp"

namespace cugrade::device {
namespace {

using protocol::Awaited;

/// An event that was never recorded is reached from the start.
Milestone milestone_of(Context& context, Handle handle) {
  const Event& event = context.streams.event(handle);
  return event.recording ? event.recording->milestone : Milestone{};
}

Milestone milestone_of(Context& context, Awaited awaited, Handle handle) {
  if (awaited == Awaited::device) return context.streams.tail();
  if (awaited == Awaited::event) return milestone_of(context, handle);
  return context.streams.tail_of(context.streams.stream(handle));
}

/// A card reaches an event with no wait if the host computes for long enough. A traced run must not depend on
/// the machine, so there only a pause counts.
void catch_up_if_host_was_busy(Context& context, const Event::Recording& recording,
                               std::uint64_t busy_nanoseconds) {
  constexpr std::uint64_t long_enough = 5'000'000;
  if (context.experiment.trace || context.has_run(recording.milestone)) return;
  if (busy_nanoseconds > recording.busy_nanoseconds + long_enough) context.catch_up(recording.milestone);
}

Time time_of_event(Context& context, Handle handle, std::uint64_t busy_nanoseconds) {
  const Event& event = context.streams.event(handle);
  require((event.flags & cudaEventDisableTiming) == 0, Reason::untimed_event, cudaErrorInvalidResourceHandle);
  if (!event.recording) {
    throw EndCall(cudaErrorInvalidResourceHandle, Reason::unrecorded_event);
  }
  catch_up_if_host_was_busy(context, *event.recording, busy_nanoseconds);
  if (!context.has_run(event.recording->milestone)) {
    throw EndCall(cudaErrorNotReady, Reason::unreached_event);
  }
  context.streams.order_new_work_after(event.recording->milestone);
  return context.experiment.trace ? event.recording->milestone.time : event.recording->real_time;
}

/// The one flag of a record or a wait makes it a node of a capture.
void require_plain(unsigned flags) {
  require(flags <= 1, Reason::unknown_flag);
  require(flags == 0, Reason::not_capturing, cudaErrorIllegalState);
}

}  // namespace

void perform(const protocol::Synchronize& command, ApiCall& call) {
  call.context.wait_for(milestone_of(call.context, command.awaited, command.handle));
}

void perform(const protocol::Poll& command, ApiCall& call) {
  Context& context = call.context;
  if (command.awaited == Awaited::event) {
    if (const auto& recording = context.streams.event(command.handle).recording)
      catch_up_if_host_was_busy(context, *recording, command.busy_nanoseconds);
  }
  if (!context.poll(milestone_of(context, command.awaited, command.handle))) throw EndCall(cudaErrorNotReady);
}

void perform(const protocol::CreateStream& command, ApiCall& call) {
  require((command.flags & ~cudaStreamNonBlocking) == 0, Reason::unknown_flag);
  const int priority = std::clamp(command.priority, highest_priority, lowest_priority);
  call.give(call.context.streams.create_stream(command.flags, priority));
}

void perform(const protocol::DestroyStream& command, ApiCall& call) {
  call.context.streams.destroy_stream(command.stream);
}

void perform(const protocol::AskStream& command, ApiCall& call) {
  using Topic = protocol::AskStream::Topic;
  const Stream& stream = call.context.streams.stream(command.stream);
  switch (command.topic) {
    case Topic::flags:
      return call.give(stream.flags);
    case Topic::priority:
      return call.give(stream.priority);
    case Topic::id:
      return call.give(command.stream);
    case Topic::device:
      return call.give(0);
  }
}

void perform(const protocol::WaitForEvent& command, ApiCall& call) {
  require_plain(command.flags);
  Streams& streams = call.context.streams;
  const Milestone reached = milestone_of(call.context, command.event);
  streams.hold(streams.stream(command.stream), reached);
}

void perform(const protocol::HostFunction& command, ApiCall& call) {
  Context& context = call.context;
  context.keep_device_moving();
  Stream& stream = context.streams.stream(command.stream);
  if (command.is_the_workers) {
    context.enqueue(stream, {}, [&context, command] { context.guest.send_and_wait(command); });
    return;
  }
  const Milestone called =
      context.enqueue(stream, {}, [&context, command, before = context.streams.tail_of(stream)] {
        context.streams.order_new_work_after(before);
        context.flush_device_prints();
        context.guest.send_and_wait(command);
      });
  // The host may wait for the function in ways that the device cannot see.
  context.streams.assume_order_after(called);
}

void perform(const protocol::CreateEvent& command, ApiCall& call) {
  require((command.flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) == 0,
          Reason::unknown_flag);
  call.give(call.context.streams.create_event(command.flags));
}

void perform(const protocol::DestroyEvent& command, ApiCall& call) {
  call.context.streams.destroy_event(command.event);
}

void perform(const protocol::RecordEvent& command, ApiCall& call) {
  Context& context = call.context;
  require_plain(command.flags);
  Event& event = context.streams.event(command.event);
  const auto recording = std::make_shared<Event::Recording>();
  recording->busy_nanoseconds = command.busy_nanoseconds;
  recording->milestone =
      context.enqueue_eagerly(context.streams.stream(command.stream), {},
                              [&context, recording] { recording->real_time = context.device_clock(); });
  event.recording = recording;
}

void perform(const protocol::TimeEvents& command, ApiCall& call) {
  const Time began = time_of_event(call.context, command.start, command.busy_nanoseconds);
  const Time ended = time_of_event(call.context, command.stop, command.busy_nanoseconds);
  const Time length = call.context.trace.made_up_length().value_or(ended - began);
  call.give(static_cast<float>(std::chrono::duration<double, std::milli>(length).count()));
}

}  // namespace cugrade::device
