#pragma once

// A node's work in the API's structs, and in ours.

#include "guest/cudart/graph_calls.hpp"

namespace cugrade::guest {

/// Empty for null parameters.
using Work = std::optional<protocol::NodeWork>;

Work work_for(const cudaKernelNodeParams* parameters);
Work work_for(const cudaMemcpy3DParms* parameters);
Work work_for(const cudaMemsetParams* parameters);
Work work_for(const cudaHostNodeParams* parameters);
Work work_for(const cudaMemAllocNodeParams* parameters);
#if CUDART_VERSION >= 12020
Work work_for(const cudaGraphNodeParams* parameters);
#endif

/// The arguments last until the next such call for the node.
cudaKernelNodeParams parameters_of(const protocol::Launch& launch, cudaGraphNode_t node);
cudaMemcpy3DParms parameters_of(const protocol::Copy& copy);
cudaMemsetParams parameters_of(const protocol::Fill& fill);
cudaHostNodeParams parameters_of(const protocol::HostFunction& call);
cudaMemAllocNodeParams parameters_of(const protocol::NodeAllocation& allocation);

}  // namespace cugrade::guest
