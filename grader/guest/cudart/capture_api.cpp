// The API's stream captures.

#include <map>
#include <mutex>

#include "guest/cudart/graph_calls.hpp"

namespace cugrade::guest {
namespace {

using protocol::AskCapture;

cudaError_t describe_capture(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                             cudaGraph_t* graph, const cudaGraphNode_t** nodes, std::size_t* count) {
  const char* const name = "cudaStreamGetCaptureInfo";
  AskCapture::Answer answer;
  cudaError_t error = call(name, AskCapture{address_of(stream)}, status != nullptr ? &answer : nullptr);
  if (status == nullptr) return error;
  *status = static_cast<cudaStreamCaptureStatus>(answer.status);
  if (*status != cudaStreamCaptureStatusActive) return error;
  if (id != nullptr) *id = answer.id;
  if (graph != nullptr) *graph = pointer_from<cudaGraph_t>(answer.graph);
  if (count != nullptr) *count = answer.last_nodes;
  if (nodes == nullptr) return error;
  static std::mutex mutex;
  static auto& lists = *new std::map<cudaStream_t, std::vector<cudaGraphNode_t>>;
  const std::lock_guard lock(mutex);
  std::vector<cudaGraphNode_t>& list = lists[stream];
  list.resize(answer.last_nodes);
  *nodes = list.data();
  return call(name, AskCapture{address_of(stream), {address_of(list.data()), list.size()}});
}

cudaError_t steer_capture(cudaStream_t stream, const cudaGraphNode_t* nodes, std::size_t count,
                          unsigned flags) {
  return call("cudaStreamUpdateCaptureDependencies",
              protocol::SteerCapture{address_of(stream), handles_of(nodes, count), flags});
}

}  // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call(__func__, protocol::BeginCapture{address_of(stream), mode});
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call(__func__, protocol::EndCapture{address_of(stream)}, graph,
              graph != nullptr ? sizeof(protocol::Handle) : 0);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call(__func__, AskCapture{address_of(stream)}, status);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call(__func__, protocol::ExchangeCaptureMode{mode != nullptr ? *mode : cudaStreamCaptureMode{}},
              mode);
}

#if CUDART_VERSION < 13000
cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                        unsigned long long* id, cudaGraph_t* graph,
                                        const cudaGraphNode_t** nodes, std::size_t* count) {
  return describe_capture(stream, status, id, graph, nodes, count);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                std::size_t count, unsigned flags) {
  return steer_capture(stream, nodes, count, flags);
}
#endif

#if CUDART_VERSION >= 12030
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after, const cudaGraphEdgeData* /*edges*/,
                                          std::size_t count, cudaStreamCaptureMode mode) {
  return call(__func__,
              protocol::BeginCapture{address_of(stream), mode, address_of(graph), handles_of(after, count)});
}

cudaError_t CUGRADE_WITH_EDGE_DATA(cudaStreamGetCaptureInfo,
                                   _v3)(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                        unsigned long long* id, cudaGraph_t* graph,
                                        const cudaGraphNode_t** nodes, const cudaGraphEdgeData** edges,
                                        std::size_t* count) {
  if (edges != nullptr) *edges = nullptr;
  return describe_capture(stream, status, id, graph, nodes, count);
}

cudaError_t CUGRADE_WITH_EDGE_DATA(cudaStreamUpdateCaptureDependencies,
                                   _v2)(cudaStream_t stream, cudaGraphNode_t* nodes,
                                        const cudaGraphEdgeData* /*edges*/, std::size_t count,
                                        unsigned flags) {
  return steer_capture(stream, nodes, count, flags);
}
#endif

}  // extern "C"

}  // namespace cugrade::guest
