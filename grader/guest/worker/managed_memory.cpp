#include "guest/worker/managed_memory.hpp"

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "guest/worker/launch_hooks.hpp"
#include "guest/worker/transfers.hpp"

extern "C" char __cudaInitModule(void** binary);

namespace cugrade::guest {
namespace {

using protocol::Route;

struct SharedAllocation {
  const char* start = nullptr;
  std::size_t bytes = 0;
  /// Pinned memory changes to `copy` with its first.
  Route route = Route::managed;
  /// The program may have freed such memory unseen.
  bool is_registered = false;
  /// How many were made before it.
  std::uintptr_t number = 0;
  bool is_uploaded = false;
  protocol::TransferLog::Entry* upload = nullptr;

  bool holds(const void* address) const { return address >= start && address < start + bytes; }

  Transfer as_transfer(bool is_upload) const {
    // A made-up address, above all real ones, names it alike in every run.
    const auto* const on_device = reinterpret_cast<const void*>((1ULL << 60) + (number << 32));
    return {.is_upload = is_upload, .host = start, .device = on_device, .width = bytes, .route = route};
  }
};

struct ManagedVariable {
  void** binary = nullptr;
  /// Null until its binary is loaded.
  void* const* start = nullptr;
  std::size_t bytes = 0;
};

struct ManagedMemory {
  std::recursive_mutex mutex;
  /// In the order that they were made.
  std::vector<SharedAllocation> live;
  std::uintptr_t made = 0;
  std::vector<ManagedVariable> unplaced;
  struct sigaction earlier_abort {};
};

// Never destroyed, since a submission's own destructors may free.
ManagedMemory& managed_memory() {
  static auto* const only = new ManagedMemory;
  return *only;
}

/// The one that starts at `start`, or all if that is null.
void download_managed(const void* start) {
  if (!watches_transfers()) return;
  const std::lock_guard lock(managed_memory().mutex);
  std::erase_if(managed_memory().live, [&](const SharedAllocation& allocation) {
    if (start != nullptr && allocation.start != start) return false;
    if (allocation.route == Route::copy || (start == nullptr && allocation.is_registered)) return true;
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

cudaError_t note_allocation(cudaError_t status, void* const* start, std::size_t bytes, Route route,
                            bool is_registered = false) {
  if (status != cudaSuccess || !watches_transfers() || bytes == 0) return status;
  static std::once_flag first;
  std::call_once(first, download_at_any_end);
  ManagedMemory& memory = managed_memory();
  const std::lock_guard lock(memory.mutex);
  memory.live.push_back({static_cast<const char*>(*start), bytes, route, is_registered, memory.made++});
  return status;
}

}  // namespace

void upload_managed_memory(cudaStream_t stream_of_the_launch) {
  if (!watches_transfers()) return;
  const std::lock_guard lock(managed_memory().mutex);
  for (const ManagedVariable& variable : std::exchange(managed_memory().unplaced, {})) {
    if (*variable.start == nullptr) __cudaInitModule(variable.binary);
    if (*variable.start != nullptr)
      note_allocation(cudaSuccess, variable.start, variable.bytes, Route::managed);
  }
  bool is_any_replaced = false;
  for (SharedAllocation& allocation : managed_memory().live) {
    if (std::exchange(allocation.is_uploaded, true)) continue;
    Transfer transfer = allocation.as_transfer(true);
    transfer.stream = stream_of_the_launch;
    const WatchedTransfer made = make_watched(transfer, [] { return true; });
    allocation.upload = made.entry;
    is_any_replaced = is_any_replaced || made.is_replaced;
  }
  // The next launch may be in another stream, and the host may go on to read its inputs.
  if (is_any_replaced && !is_capturing(stream_of_the_launch)) cudaStreamSynchronize(stream_of_the_launch);
}

void note_copy_to_managed(const void* address) {
  const std::lock_guard lock(managed_memory().mutex);
  for (SharedAllocation& allocation : managed_memory().live) {
    if (allocation.holds(address)) allocation.is_uploaded = true;
  }
}

std::size_t note_copy_with_pinned(const void* address) {
  const std::lock_guard lock(managed_memory().mutex);
  for (SharedAllocation& allocation : managed_memory().live) {
    if (!allocation.holds(address) || allocation.route == Route::managed) continue;
    allocation.route = Route::copy;
    allocation.is_uploaded = true;
    if (allocation.upload != nullptr) allocation.upload->is_withdrawn = 1;
    return address == allocation.start ? allocation.bytes : 0;
  }
  return 0;
}

extern "C" {

void __cudaRegisterManagedVar(void** binary, void** start, char* on_device, const char* name, int external,
                              size_t bytes, int constant, int global) {
  CUGRADE_HIDDEN(__cudaRegisterManagedVar)(binary, start, on_device, name, external, bytes, constant, global);
  const std::lock_guard lock(managed_memory().mutex);
  managed_memory().unplaced.push_back({binary, start, bytes});
}

cudaError_t cudaMallocManaged(void** start, size_t bytes, unsigned flags) {
  return note_allocation(CUGRADE_HIDDEN(cudaMallocManaged)(start, bytes, flags), start, bytes,
                         Route::managed);
}

cudaError_t cudaMallocHost(void** start, size_t bytes) {
  return note_allocation(CUGRADE_HIDDEN(cudaMallocHost)(start, bytes), start, bytes, Route::pinned);
}

cudaError_t cudaHostAlloc(void** start, size_t bytes, unsigned flags) {
  return note_allocation(CUGRADE_HIDDEN(cudaHostAlloc)(start, bytes, flags), start, bytes, Route::pinned);
}

cudaError_t cudaHostRegister(void* start, size_t bytes, unsigned flags) {
  return note_allocation(CUGRADE_HIDDEN(cudaHostRegister)(start, bytes, flags), &start, bytes, Route::pinned,
                         true);
}

cudaError_t cudaFree(void* start) {
  if (start != nullptr) download_managed(start);
  return CUGRADE_HIDDEN(cudaFree)(start);
}

cudaError_t cudaFreeHost(void* start) {
  if (start != nullptr) download_managed(start);
  return CUGRADE_HIDDEN(cudaFreeHost)(start);
}

cudaError_t cudaHostUnregister(void* start) {
  if (start != nullptr) download_managed(start);
  return CUGRADE_HIDDEN(cudaHostUnregister)(start);
}

cudaError_t cudaDeviceReset() {
  download_managed(nullptr);
  return CUGRADE_HIDDEN(cudaDeviceReset)();
}

}  // extern "C"

}  // namespace cugrade::guest
