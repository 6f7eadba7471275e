#pragma once

// Managed memory is never copied, and pinned memory need not be. For a watched program, such an allocation
// counts as uploaded at the first launch after it was made, and as downloaded when it is freed or the program
// ends.

#include <cuda_runtime_api.h>

#include <cstddef>

namespace cugrade::guest {

void upload_managed_memory(cudaStream_t stream_of_the_launch);

/// A copy fills the allocation that holds this address, so that copy is its upload.
void note_copy_to_managed(const void* address);

/// This is the host's end of a copy, so pinned memory there counts through its copies alone. Returns the size
/// of the pinned allocation that starts there, or 0.
std::size_t note_copy_with_pinned(const void* address);

}  // namespace cugrade::guest
