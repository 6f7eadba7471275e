#pragma once

namespace cugrade::guest {

/// Whether the loaded object that holds this address was built for per-thread default streams, by nvcc's flag
/// or by the macro. Either makes it call the runtime by names that end in _ptsz or _ptds.
bool has_thread_streams(const void* address);

}  // namespace cugrade::guest
