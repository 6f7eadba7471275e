#pragma once

// Managed and mapped memory is never copied. For a watched program, an allocation counts as uploaded at the
// first launch after it was made, and as downloaded when it is freed or the program ends.

#include <cuda_runtime_api.h>

namespace cugrade::guest {

void upload_managed_memory(cudaStream_t stream_of_the_launch);

/// A copy fills the allocation that holds this address, so that copy is its upload.
void note_copy_to_managed(const void* address);

}  // namespace cugrade::guest
