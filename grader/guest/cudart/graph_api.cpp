// The API's graphs as wholes: their edges, their executable copies, and what they hold.

#include <cstdio>

#include "guest/cudart/graph_calls.hpp"

namespace cugrade::guest {
namespace {

using protocol::AskGraph;
using protocol::AskGraphMemory;
using protocol::DestroyInGraphs;
using protocol::ReferToUserObject;

cudaError_t list_nodes(std::string_view name, AskGraph::Topic topic, const void* subject,
                       cudaGraphNode_t* nodes, std::size_t* count) {
  const std::size_t room = nodes != nullptr && count != nullptr ? *count : 0;
  return call(name, AskGraph{topic, address_of(subject), 0, {address_of(nodes), room}}, count);
}

cudaError_t list_edges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, std::size_t* count) {
  const char* const name = "cudaGraphGetEdges";
  if (std::size_t room = count != nullptr && to != nullptr ? *count : 0; room > 0)
    list_nodes(name, AskGraph::Topic::edge_ends, graph, to, &room);
  return list_nodes(name, AskGraph::Topic::edge_starts, graph, from, count);
}

cudaError_t change_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                         std::size_t count, bool adds) {
  protocol::ChangeEdges command{address_of(graph), handles_of(from, count), handles_of(to, count), adds};
  command.to.resize(command.from.size());
  return call(adds ? "cudaGraphAddDependencies" : "cudaGraphRemoveDependencies", std::move(command));
}

#if CUDART_VERSION >= 12030
cudaError_t with_plain_edges(cudaError_t error, cudaGraphEdgeData* edges, const std::size_t* count) {
  if (error == cudaSuccess && edges != nullptr) std::fill_n(edges, *count, cudaGraphEdgeData{});
  return error;
}
#endif

}  // namespace

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return call(__func__, protocol::CreateGraph{flags}, graph);
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call(__func__, protocol::CreateGraph{0, address_of(graph)}, clone);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* twin, cudaGraphNode_t node, cudaGraph_t clone) {
  return call(__func__, AskGraph{AskGraph::Topic::twin, address_of(node), address_of(clone)}, twin);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call(__func__, DestroyInGraphs{DestroyInGraphs::Thing::graph, address_of(graph)});
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return call(__func__, DestroyInGraphs{DestroyInGraphs::Thing::node, address_of(node)});
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return call(__func__, DestroyInGraphs{DestroyInGraphs::Thing::executable, address_of(executable)});
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return call(__func__, AskGraph{AskGraph::Topic::type, address_of(node)}, type);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  return list_nodes(__func__, AskGraph::Topic::nodes, graph, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  return list_nodes(__func__, AskGraph::Topic::roots, graph, nodes, count);
}

#if CUDART_VERSION < 13000
cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              std::size_t* count) {
  return list_edges(graph, from, to, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, std::size_t* count) {
  return list_nodes(__func__, AskGraph::Topic::dependencies, node, nodes, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, std::size_t* count) {
  return list_nodes(__func__, AskGraph::Topic::dependents, node, nodes, count);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, std::size_t count) {
  return change_edges(graph, from, to, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, std::size_t count) {
  return change_edges(graph, from, to, count, false);
}
#endif

#if CUDART_VERSION >= 12030
cudaError_t CUGRADE_WITH_EDGE_DATA(cudaGraphGetEdges, _v2)(cudaGraph_t graph, cudaGraphNode_t* from,
                                                           cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                                                           std::size_t* count) {
  return with_plain_edges(list_edges(graph, from, to, count), edges, count);
}

cudaError_t CUGRADE_WITH_EDGE_DATA(cudaGraphNodeGetDependencies,
                                   _v2)(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                        cudaGraphEdgeData* edges, std::size_t* count) {
  return with_plain_edges(list_nodes(__func__, AskGraph::Topic::dependencies, node, nodes, count), edges,
                          count);
}

cudaError_t CUGRADE_WITH_EDGE_DATA(cudaGraphNodeGetDependentNodes,
                                   _v2)(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                        cudaGraphEdgeData* edges, std::size_t* count) {
  return with_plain_edges(list_nodes(__func__, AskGraph::Topic::dependents, node, nodes, count), edges,
                          count);
}

cudaError_t CUGRADE_WITH_EDGE_DATA(cudaGraphAddDependencies,
                                   _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData* /*edges*/,
                                        std::size_t count) {
  return change_edges(graph, from, to, count, true);
}

cudaError_t CUGRADE_WITH_EDGE_DATA(cudaGraphRemoveDependencies,
                                   _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData* /*edges*/,
                                        std::size_t count) {
  return change_edges(graph, from, to, count, false);
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned value, unsigned flags) {
  return call(__func__, protocol::CreateCondition{address_of(graph), value, flags}, handle);
}
#endif

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
  constexpr const char* type_names[] = {
      "KERNEL",       "MEMCPY", "MEMSET", "HOST",      "GRAPH",    "EMPTY", "EVENT_WAIT",
      "EVENT_RECORD", "",       "",       "MEM_ALLOC", "MEM_FREE", "",      "CONDITIONAL"};
  const auto all = [&](AskGraph::Topic topic) {
    std::size_t count = 0;
    list_nodes("cudaGraphDebugDotPrint", topic, graph, nullptr, &count);
    std::vector<cudaGraphNode_t> nodes(count);
    list_nodes("cudaGraphDebugDotPrint", topic, graph, nodes.data(), &count);
    return nodes;
  };
  if (const cudaError_t error = call(__func__, AskGraph{AskGraph::Topic::nodes, address_of(graph)}))
    return error;
  std::string text = "digraph dot {\n";
  const auto name_of = [](cudaGraphNode_t node) {
    return "node_" + std::to_string(static_cast<std::uint32_t>(address_of(node)));
  };
  for (cudaGraphNode_t node : all(AskGraph::Topic::nodes)) {
    std::uint32_t type = 0;
    call(__func__, AskGraph{AskGraph::Topic::type, address_of(node)}, &type);
    text += name_of(node) + " [label=\"" + type_names[type] + "\"];\n";
  }
  const std::vector<cudaGraphNode_t> from = all(AskGraph::Topic::edge_starts),
                                     to = all(AskGraph::Topic::edge_ends);
  for (std::size_t i = 0; i < from.size(); ++i) text += name_of(from[i]) + " -> " + name_of(to.at(i)) + ";\n";
  FILE* const file = path != nullptr ? std::fopen(path, "w") : nullptr;
  if (file == nullptr) return returned(cudaErrorOperatingSystem);
  std::fputs((text + "}\n").c_str(), file);
  return returned(std::fclose(file) == 0 ? cudaSuccess : cudaErrorOperatingSystem);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  protocol::Instantiate::Answer answer;
  return call_for_first(__func__, protocol::Instantiate{address_of(graph), flags}, executable, answer);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  protocol::Instantiate::Answer answer;
  return call_for_first(__func__, protocol::Instantiate{address_of(graph), flags}, executable, answer);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* request) {
  if (request == nullptr) return call<cudaGraphExec_t>(__func__, protocol::Instantiate{}, nullptr);
  protocol::Instantiate::Answer answer;
  const cudaError_t error =
      call_for_first(__func__, protocol::Instantiate{address_of(graph), request->flags}, executable, answer);
  request->errNode_out = nullptr;
  request->result_out = static_cast<cudaGraphInstantiateResult>(answer.result);
  return error;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return call(__func__, AskGraph{AskGraph::Topic::flags, address_of(executable)}, flags);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  protocol::UpdateExecutable::Answer answer{cudaGraphExecUpdateError};
  const cudaError_t error =
      call(__func__, protocol::UpdateExecutable{address_of(executable), address_of(graph)},
           info != nullptr ? &answer : nullptr);
  if (info != nullptr)
    *info = {static_cast<cudaGraphExecUpdateResult>(answer.result),
             pointer_from<cudaGraphNode_t>(answer.node)};
  return error;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled) {
  return call(__func__, protocol::EnableNode{address_of(executable), address_of(node), is_enabled != 0});
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* is_enabled) {
  return call(__func__, protocol::EnableNode{address_of(executable), address_of(node)}, is_enabled);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return call(__func__, protocol::UploadGraph{address_of(executable), address_of(stream)});
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return call(__func__, AskGraphMemory{AskGraphMemory::Topic::trim, device});
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* bytes) {
  return call(__func__, AskGraphMemory{AskGraphMemory::Topic::amount, device, attribute}, bytes,
              sizeof(std::uint64_t));
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* /*zero*/) {
  return call(__func__, AskGraphMemory{AskGraphMemory::Topic::forget_peak, device, attribute});
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destroy,
                                 unsigned references, unsigned flags) {
  const protocol::HostFunction destructor{0, reinterpret_cast<protocol::Address>(destroy), address_of(data)};
  return call(__func__, protocol::CreateUserObject{destructor, references, flags}, object);
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return call(__func__, ReferToUserObject{address_of(object), count});
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return call(__func__, ReferToUserObject{address_of(object), -std::int64_t{count}});
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  return call(__func__, ReferToUserObject{address_of(object), count, address_of(graph), flags});
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return call(__func__, ReferToUserObject{address_of(object), -std::int64_t{count}, address_of(graph)});
}

}  // extern "C"

}  // namespace cugrade::guest
