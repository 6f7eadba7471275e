#include "guest/worker/managed_memory.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "guest/worker/launch_hooks.hpp"
#include "guest/worker/transfers.hpp"

namespace cugrade::guest {
namespace {

struct ManagedAllocation {
  const char* start = nullptr;
  std::size_t bytes = 0;
  bool is_uploaded = false;

  Transfer as_transfer(bool is_upload) const {
    return {.is_upload = is_upload, .host = start, .device = start, .width = bytes, .is_managed = true};
  }
};

struct ManagedMemory {
  std::recursive_mutex mutex;
  /// In the order that they were made.
  std::vector<ManagedAllocation> live;
  struct sigaction earlier_abort {};
};

// Never destroyed, since a submission's own destructors may free.
ManagedMemory& managed_memory() {
  static auto* const only = new ManagedMemory;
  return *only;
}

/// The one that starts at `start`, or all if that is null.
void download_managed(const void* start) {
  const std::lock_guard lock(managed_memory().mutex);
  std::erase_if(managed_memory().live, [&](const ManagedAllocation& allocation) {
    if (start != nullptr && allocation.start != start) return false;
    // A free waits for the device too.
    make_watched(allocation.as_transfer(false), [] { return cudaDeviceSynchronize() == cudaSuccess; });
    return true;
  });
}

// A self-check that fails ends the program before it frees anything. This comes after the runtime has
// started, so the handler runs before the runtime's own.
void download_at_any_end() {
  std::atexit([] { download_managed(nullptr); });
  struct sigaction action {};
  action.sa_handler = [](int signal) {
    sigaction(signal, &managed_memory().earlier_abort, nullptr);
    download_managed(nullptr);
    raise(signal);
  };
  sigaction(SIGABRT, &action, &managed_memory().earlier_abort);
}

cudaError_t note_allocation(cudaError_t status, void* const* start, std::size_t bytes) {
  if (status != cudaSuccess || !watches_transfers() || bytes == 0) return status;
  static std::once_flag first;
  std::call_once(first, download_at_any_end);
  const std::lock_guard lock(managed_memory().mutex);
  managed_memory().live.push_back({static_cast<const char*>(*start), bytes});
  return status;
}

}  // namespace

void upload_managed_memory(cudaStream_t stream_of_the_launch) {
  if (!watches_transfers()) return;
  const std::lock_guard lock(managed_memory().mutex);
  bool is_any_replaced = false;
  for (ManagedAllocation& allocation : managed_memory().live) {
    if (std::exchange(allocation.is_uploaded, true)) continue;
    Transfer transfer = allocation.as_transfer(true);
    transfer.stream = stream_of_the_launch;
    if (make_watched(transfer, [] { return true; })) is_any_replaced = true;
  }
  // The next launch may be in another stream.
  if (is_any_replaced && !is_capturing(stream_of_the_launch)) cudaStreamSynchronize(stream_of_the_launch);
}

void note_copy_to_managed(const void* address) {
  const std::lock_guard lock(managed_memory().mutex);
  for (ManagedAllocation& allocation : managed_memory().live) {
    if (address >= allocation.start && address < allocation.start + allocation.bytes)
      allocation.is_uploaded = true;
  }
}

extern "C" {

cudaError_t cudaMallocManaged(void** start, size_t bytes, unsigned flags) {
  return note_allocation(CUGRADE_HIDDEN(cudaMallocManaged)(start, bytes, flags), start, bytes);
}

cudaError_t cudaHostAlloc(void** start, size_t bytes, unsigned flags) {
  const cudaError_t status = CUGRADE_HIDDEN(cudaHostAlloc)(start, bytes, flags);
  return (flags & cudaHostAllocMapped) != 0 ? note_allocation(status, start, bytes) : status;
}

cudaError_t cudaFree(void* start) {
  if (start != nullptr && watches_transfers()) download_managed(start);
  return CUGRADE_HIDDEN(cudaFree)(start);
}

cudaError_t cudaFreeHost(void* start) {
  if (start != nullptr && watches_transfers()) download_managed(start);
  return CUGRADE_HIDDEN(cudaFreeHost)(start);
}

cudaError_t cudaDeviceReset() {
  if (watches_transfers()) download_managed(nullptr);
  return CUGRADE_HIDDEN(cudaDeviceReset)();
}

}  // extern "C"

}  // namespace cugrade::guest
