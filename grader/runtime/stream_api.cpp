// The API's streams, events and host functions.

#include <algorithm>
#include <ctime>

#include "runtime/call.hpp"

namespace cugrade::runtime {
namespace {

constexpr int lowest_priority = 0;
constexpr int highest_priority = -5;

cudaError_t create_stream(std::string_view name, cudaStream_t* stream, unsigned flags, int priority) {
  return call({name, CallClass::event}, [&](Context& context) {
    require((flags & ~cudaStreamNonBlocking) == 0, "there is no such flag");
    cudaStream_t& result = result_at(stream);
    result = context.streams.create_stream(flags, std::clamp(priority, highest_priority, lowest_priority));
  });
}

cudaError_t create_event(std::string_view name, cudaEvent_t* event, unsigned flags) {
  return call({name, CallClass::event}, [&](Context& context) {
    require((flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) == 0,
            "there is no such flag");
    cudaEvent_t& result = result_at(event);
    result = context.streams.create_event(flags);
  });
}

Time processor_time() { return Time(std::chrono::seconds(1)) / CLOCKS_PER_SEC * std::clock(); }

cudaError_t record_event(std::string_view name, cudaEvent_t handle, cudaStream_t stream) {
  return call({name, CallClass::event}, [&](Context& context) {
    Event& event = context.streams.event(handle);
    const auto recording = std::make_shared<Event::Recording>();

    recording->processor_time = processor_time();
    recording->milestone = context.enqueue_eagerly(context.streams.stream(stream), {}, [&context, recording] {
      recording->real_time = context.device_clock();
    });
    event.recording = recording;
  });
}

/// An event that was never recorded is reached from the start.
Milestone milestone_of(Context& context, cudaEvent_t handle) {
  const Event& event = context.streams.event(handle);
  return event.recording ? event.recording->milestone : Milestone{};
}

/// A card reaches an event with no wait if the host computes for long enough. A traced run must not depend on
/// the machine, so there only a pause counts.
void catch_up_if_host_was_busy(Context& context, const Event::Recording& recording) {
  constexpr std::chrono::milliseconds long_enough(5);
  if (tracing || context.has_run(recording.milestone)) return;
  if (processor_time() - recording.processor_time > long_enough) context.catch_up(recording.milestone);
}

Time time_of_event(Context& context, cudaEvent_t handle) {
  const Event& event = context.streams.event(handle);
  require((event.flags & cudaEventDisableTiming) == 0, "an event was created with cudaEventDisableTiming",
          cudaErrorInvalidResourceHandle);
  if (!event.recording) {
    throw Refusal{cudaErrorInvalidResourceHandle, "an event was never recorded",
                  "Call cudaEventRecord on both first."};
  }
  catch_up_if_host_was_busy(context, *event.recording);
  if (!context.has_run(event.recording->milestone)) {
    throw Refusal{cudaErrorNotReady, "the device has not reached the event yet",
                  "Call cudaEventSynchronize on the second event first."};
  }
  context.streams.order_new_work_after(event.recording->milestone);
  return tracing ? event.recording->milestone.time : event.recording->real_time;
}

cudaError_t elapsed_time(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return call({"cudaEventElapsedTime", CallClass::event}, [&](Context& context) {
    float& result = result_at(milliseconds);
    const Time began = time_of_event(context, start);
    const Time length = made_up_length().value_or(time_of_event(context, stop) - began);
    result = std::chrono::duration<double, std::milli>(length).count();
  });
}

cudaError_t enqueue_host_function(std::string_view name, cudaStream_t stream,
                                  const std::function<void()>& function) {
  return call({name, CallClass::event}, [&](Context& context) {
    context.keep_device_moving();
    const Milestone called = context.enqueue(context.streams.stream(stream), {}, [&context, function] {
      context.flush_device_prints();
      function();
    });
    // The host may wait for the function in ways that the runtime cannot see.
    context.streams.order_new_work_after(called);
  });
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return create_stream(__func__, stream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return create_stream(__func__, stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return create_stream(__func__, stream, flags, priority);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call({__func__, CallClass::event}, [&](Context& context) { context.streams.destroy(stream); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  return call({__func__, CallClass::query}, [&](Context&) {
    if (lowest != nullptr) *lowest = lowest_priority;
    if (highest != nullptr) *highest = highest_priority;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call({__func__, CallClass::query},
              [&](Context& context) { result_at(flags) = context.streams.stream(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call({__func__, CallClass::query},
              [&](Context& context) { result_at(priority) = context.streams.stream(stream).priority; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call({__func__, CallClass::query}, [&](Context& context) {
    context.streams.stream(stream);
    result_at(id) = address_of(stream);
  });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return call({__func__, CallClass::query}, [&](Context& context) {
    context.streams.stream(stream);
    result_at(device) = 0;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call({__func__, CallClass::query}, [&](Context& context) {
    context.streams.stream(stream);
    result_at(status) = cudaStreamCaptureStatusNone;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call({__func__, CallClass::wait}, [&](Context& context) {
    context.wait_for(context.streams.tail_of(context.streams.stream(stream)));
  });
}

// The two queries have no class: a loop that polls until success would never end if they failed on demand.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call({__func__}, [&](Context& context) {
    if (!context.poll(context.streams.tail_of(context.streams.stream(stream))))
      throw Refusal{cudaErrorNotReady};
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call({__func__}, [&](Context& context) {
    if (const auto& recording = context.streams.event(event).recording)
      catch_up_if_host_was_busy(context, *recording);
    if (!context.poll(milestone_of(context, event))) throw Refusal{cudaErrorNotReady};
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call({__func__, CallClass::event}, [&](Context& context) {
    context.streams.hold(context.streams.stream(stream), milestone_of(context, event));
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return enqueue_host_function(__func__, stream, [=] { function(data); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned /*flags*/) {
  return enqueue_host_function(__func__, stream, [=] { function(stream, cudaSuccess, data); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return create_event(__func__, event, cudaEventDefault); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return create_event(__func__, event, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call({__func__, CallClass::event}, [&](Context& context) { context.streams.destroy(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return record_event(__func__, event, stream);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return record_event(__func__, event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call({__func__, CallClass::wait},
              [&](Context& context) { context.wait_for(milestone_of(context, event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return elapsed_time(milliseconds, start, stop);
}

#if CUDART_VERSION >= 12080 && CUDART_VERSION < 13000 && !defined(cudaEventElapsedTime)
cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return elapsed_time(milliseconds, start, stop);
}
#endif

}  // extern "C"

}  // namespace cugrade::runtime
