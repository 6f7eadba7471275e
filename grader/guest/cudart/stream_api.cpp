// The API's streams, events and host functions.

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "guest/cudart/call.hpp"

namespace cugrade::guest {
namespace {

using protocol::AskStream;
using protocol::Awaited;

/// The kernel's own count, which has no time spent waiting for the device.
std::uint64_t busy_nanoseconds() {
  timespec used{};
  syscall(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &used);
  return used.tv_sec * 1'000'000'000 + used.tv_nsec;
}

cudaError_t elapsed_time(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return call("cudaEventElapsedTime",
              protocol::TimeEvents{address_of(start), address_of(stop), busy_nanoseconds()}, milliseconds);
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return call(__func__, protocol::CreateStream{}, stream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call(__func__, protocol::CreateStream{flags}, stream);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call(__func__, protocol::CreateStream{flags, priority}, stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(__func__, protocol::DestroyStream{address_of(stream)});
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  return call_for_pair(__func__, protocol::GetSetting{protocol::Setting::priorities}, lowest, highest);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call(__func__, AskStream{AskStream::Topic::flags, address_of(stream)}, flags);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call(__func__, AskStream{AskStream::Topic::priority, address_of(stream)}, priority);
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call(__func__, AskStream{AskStream::Topic::id, address_of(stream)}, id);
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return call(__func__, AskStream{AskStream::Topic::device, address_of(stream)}, device);
}

// An access policy and the like are hints, so this only asks whether the stream exists.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID /*attribute*/,
                                   const cudaStreamAttrValue* /*value*/) {
  unsigned flags = 0;
  return call(__func__, AskStream{AskStream::Topic::flags, address_of(stream)}, &flags);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call(__func__, protocol::Synchronize{Awaited::stream, address_of(stream)});
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call(__func__, protocol::Poll{Awaited::stream, address_of(stream)});
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call(__func__, protocol::Poll{Awaited::event, address_of(event), busy_nanoseconds()});
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call(__func__, protocol::WaitForEvent{address_of(stream), address_of(event), flags});
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call(__func__,
              protocol::LaunchGraph{address_of(executable), address_of(stream), busy_nanoseconds()});
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  const auto code = reinterpret_cast<protocol::Address>(function);
  return call(__func__, protocol::HostFunction{address_of(stream), code, address_of(data)});
}

/// For the worker: a host function that hides no race and no missing wait from the checkers.
cudaError_t cugrade_launch_own_function(cudaStream_t stream, cudaHostFn_t function, void* data) {
  const auto code = reinterpret_cast<protocol::Address>(function);
  return call("cudaLaunchHostFunc",
              protocol::HostFunction{address_of(stream), code, address_of(data), false, true});
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned /*flags*/) {
  const auto code = reinterpret_cast<protocol::Address>(function);
  return call(__func__, protocol::HostFunction{address_of(stream), code, address_of(data), true});
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return call(__func__, protocol::CreateEvent{}, event); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call(__func__, protocol::CreateEvent{flags}, event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call(__func__, protocol::DestroyEvent{address_of(event)});
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call(__func__, protocol::RecordEvent{address_of(event), address_of(stream), busy_nanoseconds()});
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return call(__func__,
              protocol::RecordEvent{address_of(event), address_of(stream), busy_nanoseconds(), flags});
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call(__func__, protocol::Synchronize{Awaited::event, address_of(event)});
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

}  // namespace cugrade::guest
