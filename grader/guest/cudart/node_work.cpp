#include "guest/cudart/node_work.hpp"

#include <cstring>
#include <map>
#include <mutex>

#include "guest/cudart/copy_commands.hpp"
#include "guest/cudart/kernel_api.hpp"

namespace cugrade::guest {
namespace {

// Each struct has a twin for cudaGraphNodeParams, with the same members.

Work kernel_work(const auto& node) {
  if (node.extra != nullptr) cugrade_unsupported("a kernel node whose arguments are in 'extra'");
  const auto extent_of = [](auto size) { return protocol::Extent{size.x, size.y, size.z}; };
  return protocol::Launch{
      address_of(node.func),
      {extent_of(node.gridDim), extent_of(node.blockDim), node.sharedMemBytes},
      InsideRuntime::now() ? "" : packed_arguments(node.func, node.kernelParams, host_stack())};
}

Work fill_work(const auto& node) {
  const std::size_t width = node.width * node.elementSize;
  return protocol::Fill{region_of(node.dst, node.height > 1 ? node.pitch : width),
                        node.value,
                        {width, node.height, 1},
                        {},
                        node.elementSize};
}

Work host_work(const auto& node) {
  return protocol::HostFunction{0, reinterpret_cast<protocol::Address>(node.fn), address_of(node.userData)};
}

Work allocation_work(const auto& node) {
  const cudaMemPoolProps& pool = node.poolProps;
  return protocol::NodeAllocation{node.bytesize, pool.allocType == cudaMemAllocationTypePinned &&
                                                     pool.location.type == cudaMemLocationTypeDevice &&
                                                     pool.location.id == 0};
}

}  // namespace

Work work_for(const cudaKernelNodeParams* parameters) {
  return parameters != nullptr ? kernel_work(*parameters) : Work();
}
Work work_for(const cudaMemcpy3DParms* parameters) { return box_copy(parameters); }
Work work_for(const cudaMemsetParams* parameters) {
  return parameters != nullptr ? fill_work(*parameters) : Work();
}
Work work_for(const cudaHostNodeParams* parameters) {
  return parameters != nullptr ? host_work(*parameters) : Work();
}
Work work_for(const cudaMemAllocNodeParams* parameters) {
  return parameters != nullptr ? allocation_work(*parameters) : Work();
}

#if CUDART_VERSION >= 12020
Work work_for(const cudaGraphNodeParams* parameters) {
  if (parameters == nullptr) return {};
  const cudaGraphNodeParams& node = *parameters;
  switch (node.type) {
    case cudaGraphNodeTypeKernel:
      return kernel_work(node.kernel);
    case cudaGraphNodeTypeMemcpy:
      return box_copy(&node.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return fill_work(node.memset);
    case cudaGraphNodeTypeHost:
      return host_work(node.host);
    case cudaGraphNodeTypeGraph:
      return protocol::ChildGraph{address_of(node.graph.graph)};
    case cudaGraphNodeTypeEmpty:
      return protocol::NoWork{};
    case cudaGraphNodeTypeWaitEvent:
      return protocol::WaitForEvent{0, address_of(node.eventWait.event)};
    case cudaGraphNodeTypeEventRecord:
      return protocol::RecordEvent{address_of(node.eventRecord.event)};
    case cudaGraphNodeTypeMemAlloc:
      return allocation_work(node.alloc);
    case cudaGraphNodeTypeMemFree:
      return protocol::Free{.address = address_of(node.free.dptr)};
#if CUDART_VERSION >= 12030
    case cudaGraphNodeTypeConditional:
      return protocol::Branching{node.conditional.handle,
                                 static_cast<protocol::Branching::Kind>(node.conditional.type),
                                 node.conditional.size};
#endif
    default:
      return {};
  }
}
#endif

cudaKernelNodeParams parameters_of(const protocol::Launch& launch, cudaGraphNode_t node) {
  struct Arguments {
    std::vector<char> bytes;
    std::vector<void*> pointers;
  };
  static std::mutex mutex;
  static auto& kept = *new std::map<cudaGraphNode_t, Arguments>;
  const std::string layout = exchange(protocol::DescribeKernel{launch.kernel}).result;
  const std::lock_guard lock(mutex);
  auto& [bytes, pointers] = kept[node];
  bytes.assign(launch.arguments.begin(), launch.arguments.end());
  pointers.clear();
  for (std::size_t at = 0; at < layout.size(); at += 2 * sizeof(std::uint64_t)) {
    std::uint64_t offset = 0;
    std::memcpy(&offset, &layout[at], sizeof offset);
    pointers.push_back(bytes.data() + offset);
  }
  const auto dimensions_of = [](protocol::Extent size) { return dim3(size.x, size.y, size.z); };
  return {pointer_from<void*>(launch.kernel), dimensions_of(launch.shape.grid),
          dimensions_of(launch.shape.block), static_cast<unsigned>(launch.shape.shared_bytes),
          pointers.data()};
}

cudaMemcpy3DParms parameters_of(const protocol::Copy& copy) {
  using Form = protocol::Copy::Form;
  const auto describe = [&](const protocol::Region& region, bool is_symbol, cudaArray_t& array,
                            cudaPos& corner, cudaPitchedPtr& whole) {
    corner = {region.corner[0], region.corner[1], region.corner[2]};
    if (region.is_array) {
      array = pointer_from<cudaArray_t>(region.address);
      return;
    }
    whole = {pointer_from<void*>(region.address), std::max(region.row_pitch, corner.x + copy.size[0]),
             copy.size[0], std::max(region.rows_per_slice, copy.size[1])};
    if (is_symbol) cudaGetSymbolAddress(&whole.ptr, whole.ptr);
  };
  cudaMemcpy3DParms request{.extent = {copy.size[0], copy.size[1], copy.size[2]},
                            .kind = static_cast<cudaMemcpyKind>(copy.direction)};
  describe(copy.from, copy.form == Form::from_symbol, request.srcArray, request.srcPos, request.srcPtr);
  describe(copy.to, copy.form == Form::to_symbol, request.dstArray, request.dstPos, request.dstPtr);
  return request;
}

cudaMemsetParams parameters_of(const protocol::Fill& fill) {
  return {pointer_from<void*>(fill.to.address), fill.to.row_pitch, fill.value, fill.element_size,
          fill.size[0] / fill.element_size,     fill.size[1]};
}

cudaHostNodeParams parameters_of(const protocol::HostFunction& call) {
  return {pointer_from<cudaHostFn_t>(call.function), pointer_from<void*>(call.data)};
}

cudaMemAllocNodeParams parameters_of(const protocol::NodeAllocation& allocation) {
  cudaMemAllocNodeParams parameters{.bytesize = allocation.size,
                                    .dptr = pointer_from<void*>(allocation.address)};
  parameters.poolProps.allocType = cudaMemAllocationTypePinned;
  parameters.poolProps.location.type = cudaMemLocationTypeDevice;
  return parameters;
}

}  // namespace cugrade::guest
