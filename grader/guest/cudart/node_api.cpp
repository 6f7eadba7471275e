// The API's functions for each type of node: adding one, and reading and setting its parameters.

#include <deque>
#include <functional>
#include <mutex>

#include "guest/cudart/copy_commands.hpp"
#include "guest/cudart/node_work.hpp"
#include "protocol/wire.hpp"

namespace cugrade::guest {
namespace {

using protocol::AskGraph;
using protocol::RecordEvent;
using protocol::WaitForEvent;

cudaError_t add_node(std::string_view name, cudaGraphNode_t* node, cudaGraph_t graph,
                     const cudaGraphNode_t* after, std::size_t count, Work work, void** allocated = nullptr) {
  protocol::AddNode::Answer answer;
  const cudaError_t error = call_for_first(
      name, protocol::AddNode{address_of(graph), handles_of(after, count), std::move(work)}, node, answer);
  if (allocated != nullptr && answer.address != 0) *allocated = pointer_from<void*>(answer.address);
  return error;
}

cudaError_t set_node(std::string_view name, cudaGraphNode_t node, Work work) {
  return call(name, protocol::SetNode{std::nullopt, address_of(node), std::move(work)});
}

cudaError_t set_node(std::string_view name, cudaGraphExec_t executable, cudaGraphNode_t node, Work work) {
  return call(name, protocol::SetNode{address_of(executable), address_of(node), std::move(work)});
}

/// `place` gets what `convert` makes of the node's work.
template <class Kind, class Value>
cudaError_t get_node(std::string_view name, cudaGraphNode_t node, Value* place, const auto& convert) {
  constexpr std::size_t with_the_longest_arguments = 33 << 10;
  std::string bytes(with_the_longest_arguments, '\0');
  const AskGraph question{AskGraph::Topic::work, address_of(node), protocol::NodeWork(Kind{}).index()};
  const cudaError_t error = call(name, question, place != nullptr ? bytes.data() : nullptr, bytes.size());
  std::string_view unread = bytes;
  const Work work = protocol::take_from_wire<protocol::NodeWork>(unread);
  if (work && std::holds_alternative<Kind>(*work)) *place = convert(std::get<Kind>(*work));
  return error;
}

template <class Kind, class Value>
cudaError_t get_node(std::string_view name, cudaGraphNode_t node, Value* place) {
  return get_node<Kind>(name, node, place, [](const Kind& work) { return parameters_of(work); });
}

template <class Kind>
cudaError_t get_event(std::string_view name, cudaGraphNode_t node, cudaEvent_t* event) {
  return get_node<Kind>(name, node, event,
                        [](const Kind& work) { return pointer_from<cudaEvent_t>(work.event); });
}

#if CUDART_VERSION >= 12020
cudaError_t add_any_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                         std::size_t count, cudaGraphNodeParams* parameters) {
  const char* const name = "cudaGraphAddNode";
  if (parameters == nullptr || node == nullptr) return add_node(name, node, graph, after, count, {});
  cudaGraphNode_t added = nullptr;
  const cudaError_t error =
      add_node(name, &added, graph, after, count, work_for(parameters), &parameters->alloc.dptr);
  if (added == nullptr) return error;
  *node = added;
#if CUDART_VERSION >= 12030
  if (parameters->type == cudaGraphNodeTypeConditional) {
    static std::mutex mutex;
    static auto& kept = *new std::deque<std::vector<cudaGraph_t>>;
    const std::lock_guard lock(mutex);
    std::vector<cudaGraph_t>& bodies = kept.emplace_back(parameters->conditional.size);
    call(name,
         AskGraph{AskGraph::Topic::bodies, address_of(added), 0, {address_of(bodies.data()), bodies.size()}});
    parameters->conditional.phGraph_out = bodies.data();
  }
#endif
  return error;
}
#endif

}  // namespace

// The API has three functions for each way to describe a node's work.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists
#define CUGRADE_NODE_FUNCTIONS(add, set, set_in_executable, work, ...)                                       \
  cudaError_t add(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, std::size_t count, \
                  __VA_ARGS__) {                                                                             \
    return add_node(__func__, node, graph, after, count, work);                                              \
  }                                                                                                          \
  cudaError_t set(cudaGraphNode_t node, __VA_ARGS__) { return set_node(__func__, node, work); }              \
  cudaError_t set_in_executable(cudaGraphExec_t executable, cudaGraphNode_t node, __VA_ARGS__) {             \
    return set_node(__func__, executable, node, work);                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

CUGRADE_NODE_FUNCTIONS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
                       work_for(parameters), const cudaKernelNodeParams* parameters)

CUGRADE_NODE_FUNCTIONS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
                       work_for(parameters), const cudaMemcpy3DParms* parameters)

CUGRADE_NODE_FUNCTIONS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D,
                       cudaGraphExecMemcpyNodeSetParams1D, range_copy(to, from, size, kind), void* to,
                       const void* from, std::size_t size, cudaMemcpyKind kind)

CUGRADE_NODE_FUNCTIONS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
                       cudaGraphExecMemcpyNodeSetParamsToSymbol,
                       copy_to_symbol(symbol, from, size, offset, kind), const void* symbol, const void* from,
                       std::size_t size, std::size_t offset, cudaMemcpyKind kind)

CUGRADE_NODE_FUNCTIONS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
                       cudaGraphExecMemcpyNodeSetParamsFromSymbol,
                       copy_from_symbol(to, symbol, size, offset, kind), void* to, const void* symbol,
                       std::size_t size, std::size_t offset, cudaMemcpyKind kind)

CUGRADE_NODE_FUNCTIONS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
                       work_for(parameters), const cudaMemsetParams* parameters)

CUGRADE_NODE_FUNCTIONS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
                       work_for(parameters), const cudaHostNodeParams* parameters)

CUGRADE_NODE_FUNCTIONS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
                       cudaGraphExecEventRecordNodeSetEvent, RecordEvent{address_of(event)},
                       cudaEvent_t event)

CUGRADE_NODE_FUNCTIONS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent,
                       cudaGraphExecEventWaitNodeSetEvent, WaitForEvent{.event = address_of(event)},
                       cudaEvent_t event)

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  std::size_t count) {
  return add_node(__func__, node, graph, after, count, protocol::NoWork{});
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       std::size_t count, cudaGraph_t child) {
  return add_node(__func__, node, graph, after, count, protocol::ChildGraph{address_of(child)});
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  return set_node(__func__, executable, node, protocol::ChildGraph{address_of(child)});
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     std::size_t count, cudaMemAllocNodeParams* parameters) {
  return add_node(__func__, node, graph, after, count, work_for(parameters),
                  parameters != nullptr ? &parameters->dptr : nullptr);
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    std::size_t count, void* pointer) {
  return add_node(__func__, node, graph, after, count, protocol::Free{.address = address_of(pointer)});
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return get_node<protocol::Launch>(__func__, node, parameters,
                                    [&](const auto& launch) { return parameters_of(launch, node); });
}

// The other attributes are hints.
cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  if (attribute == cudaLaunchAttributeClusterDimension) cugrade_unsupported("thread block clusters");
  protocol::Launch launch;
  const cudaError_t error =
      get_node<protocol::Launch>(__func__, node, value != nullptr ? &launch : nullptr, std::identity());
  if (value == nullptr || launch.kernel == 0 || attribute != cudaLaunchAttributeCooperative) return error;
  launch.shape.cooperative = value->cooperative != 0;
  launch.shape.stream = 0;
  return set_node(__func__, node, std::move(launch));
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return get_node<protocol::Copy>(__func__, node, parameters);
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return get_node<protocol::Fill>(__func__, node, parameters);
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return get_node<protocol::HostFunction>(__func__, node, parameters);
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* parameters) {
  return get_node<protocol::NodeAllocation>(__func__, node, parameters);
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return get_node<protocol::Free>(__func__, node, static_cast<protocol::Address*>(pointer),
                                  [](const auto& free) { return free.address; });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
  return get_node<protocol::ChildGraph>(
      __func__, node, graph, [](const auto& child) { return pointer_from<cudaGraph_t>(child.graph); });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return get_event<RecordEvent>(__func__, node, event);
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return get_event<WaitForEvent>(__func__, node, event);
}

#if CUDART_VERSION >= 12020
cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  return set_node(__func__, node, work_for(parameters));
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams* parameters) {
  return set_node(__func__, executable, node, work_for(parameters));
}
#endif

#if CUDART_VERSION >= 12020 && CUDART_VERSION < 13000
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             std::size_t count, cudaGraphNodeParams* parameters) {
  return add_any_node(node, graph, after, count, parameters);
}
#endif

#if CUDART_VERSION >= 12030
cudaError_t CUGRADE_WITH_EDGE_DATA(cudaGraphAddNode,
                                   _v2)(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, const cudaGraphEdgeData* /*edges*/,
                                        std::size_t count, cudaGraphNodeParams* parameters) {
  return add_any_node(node, graph, after, count, parameters);
}
#endif

}  // extern "C"

}  // namespace cugrade::guest
