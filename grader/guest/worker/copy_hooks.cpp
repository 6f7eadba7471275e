// Stands before the runtime's copies, and hands those between the host and the device to transfers.hpp.

#include <unistd.h>

#include <cstdint>
#include <optional>

#include "guest/worker/launch_hooks.hpp"
#include "guest/worker/managed_memory.hpp"
#include "guest/worker/transfers.hpp"

namespace cugrade::guest {
namespace {

struct CopyEnd {
  const void* start = nullptr;
  std::size_t pitch = 0;
  /// It is a symbol or an array, and no address.
  bool is_handle = false;
  /// Of a download from a symbol, which `start` is at or after.
  const void* symbol = nullptr;

  cudaMemoryType type() const {
    cudaPointerAttributes attributes{};
    if (is_handle || cudaPointerGetAttributes(&attributes, start) != cudaSuccess) return cudaMemoryTypeDevice;
    return attributes.type;
  }

  /// Null for an array.
  void* memory() const {
    if (!is_handle) return const_cast<void*>(start);
    void* variable = nullptr;
    if (symbol == nullptr || cudaGetSymbolAddress(&variable, symbol) != cudaSuccess) return nullptr;
    return static_cast<char*>(variable) +
           (static_cast<const char*>(start) - static_cast<const char*>(symbol));
  }
};

CopyEnd handle_end(const void* handle, std::size_t offset, std::size_t pitch = 0) {
  return {static_cast<const char*>(handle) + offset, pitch, true};
}

CopyEnd symbol_end(const void* symbol, std::size_t offset) {
  CopyEnd end = handle_end(symbol, offset);
  end.symbol = symbol;
  return end;
}

struct CopyCall {
  CopyEnd to;
  CopyEnd from;
  cudaMemcpyKind kind = cudaMemcpyDefault;
  std::size_t width = 0;
  std::size_t rows = 1;
};

/// Only boxes whose rows are evenly spaced, and in no array. Others give a copy of nothing.
CopyCall box_copy(const cudaMemcpy3DParms* box) {
  if (box == nullptr || box->srcArray != nullptr || box->dstArray != nullptr) return {};
  const auto [width, height, depth] = box->extent;
  if (depth > 1 && (box->srcPtr.ysize != height || box->dstPtr.ysize != height)) return {};
  const auto end_at = [](const cudaPitchedPtr& whole, const cudaPos& at) {
    return CopyEnd{static_cast<char*>(whole.ptr) + (at.z * whole.ysize + at.y) * whole.pitch + at.x,
                   whole.pitch};
  };
  return {end_at(box->dstPtr, box->dstPos), end_at(box->srcPtr, box->srcPos), box->kind, width,
          height * depth};
}

/// glibc keeps a heap block's size in the word before it. Before any other address the word means nothing,
/// and the grader heeds it only if it is the size of a test's array.
[[gnu::no_sanitize_address]] std::size_t size_of_heap_block(const void* start) {
  constexpr std::size_t flags = 7;
  const std::size_t in_page = reinterpret_cast<std::uintptr_t>(start) % getpagesize();
  if (in_page == 0 || in_page % alignof(std::max_align_t) != 0) return 0;
  return static_cast<const std::size_t*>(start)[-1] & ~flags;
}

/// Empty unless the copy is between the host and the device.
std::optional<Transfer> transfer_in(const CopyCall& copy, std::optional<cudaStream_t> stream) {
  if (copy.to.start == nullptr || copy.from.start == nullptr) return std::nullopt;
  const cudaMemoryType to = copy.to.type(), from = copy.from.type();
  // Managed memory is wherever the program says that it is.
  const auto is_on_host = [&](cudaMemoryType type, cudaMemcpyKind saying_so) {
    return type == cudaMemoryTypeManaged ? copy.kind == saying_so || copy.kind == cudaMemcpyHostToHost
                                         : type != cudaMemoryTypeDevice;
  };
  const bool is_upload = is_on_host(from, cudaMemcpyHostToDevice);
  if (is_upload == is_on_host(to, cudaMemcpyDeviceToHost)) return std::nullopt;
  if (is_upload && to == cudaMemoryTypeManaged) note_copy_to_managed(copy.to.start);
  const CopyEnd& host = is_upload ? copy.from : copy.to;
  const CopyEnd& device = is_upload ? copy.to : copy.from;
  const bool is_pageable = (is_upload ? from : to) == cudaMemoryTypeUnregistered;
  // A call is done with pageable memory when it returns.
  if (stream && is_pageable && !is_capturing(*stream)) stream.reset();
  Transfer transfer{is_upload, host.start, device.start, copy.width,
                    copy.rows, host.pitch, device.pitch, stream};
  transfer.is_pageable = is_pageable;
  if (marks_downloads()) transfer.device_memory = device.memory();
  transfer.room = note_copy_with_pinned(host.start);
  return transfer;
}

template <class... Arguments>
cudaError_t copied(cudaError_t (*next)(Arguments...), const CopyCall& copy,
                   std::optional<cudaStream_t> stream, Arguments... arguments) {
  const std::optional<Transfer> transfer = watches_transfers() ? transfer_in(copy, stream) : std::nullopt;
  if (!transfer) return next(arguments...);
  cudaError_t status = cudaSuccess;
  const WatchedTransfer made =
      make_watched(*transfer, [&] { return (status = next(arguments...)) == cudaSuccess; });
  // Only a copy that has succeeded shows that its address can be read.
  if (status == cudaSuccess && made.entry != nullptr && transfer->is_pageable && !transfer->stream)
    made.entry->room = size_of_heap_block(transfer->host);
  return status;
}

}  // namespace

// Each copy has a twin that takes a stream, and both have one for --default-stream per-thread.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists
#define CUGRADE_LIST(...) __VA_ARGS__
#define CUGRADE_HOOK_BLOCKING(name, parameters, copy, ...)                         \
  extern "C" cudaError_t name parameters {                                         \
    return copied(CUGRADE_HIDDEN(name), CopyCall copy, std::nullopt, __VA_ARGS__); \
  }
#define CUGRADE_HOOK_COPY(name, parameters, copy, ...)                                                     \
  CUGRADE_HOOK_BLOCKING(name, parameters, copy, __VA_ARGS__)                                               \
  CUGRADE_HOOK_BLOCKING(name##_ptds, parameters, copy, __VA_ARGS__)                                        \
  CUGRADE_HOOK(copied, name##Async, (CUGRADE_LIST parameters, cudaStream_t stream), CopyCall copy, stream, \
               __VA_ARGS__, stream)
// NOLINTEND(bugprone-macro-parentheses)

CUGRADE_HOOK_COPY(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
                  ({{to}, {from}, kind, bytes}), to, from, bytes, kind)

CUGRADE_HOOK_COPY(cudaMemcpy2D,
                  (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
                   cudaMemcpyKind kind),
                  ({{to, to_pitch}, {from, from_pitch}, kind, width, rows}), to, to_pitch, from, from_pitch,
                  width, rows, kind)

CUGRADE_HOOK_COPY(cudaMemcpy3D, (const cudaMemcpy3DParms* box), (box_copy(box)), box)

CUGRADE_HOOK_COPY(cudaMemcpyToSymbol,
                  (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
                  ({handle_end(symbol, offset), {from}, kind, bytes}), symbol, from, bytes, offset, kind)

CUGRADE_HOOK_COPY(cudaMemcpyFromSymbol,
                  (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
                  ({{to}, symbol_end(symbol, offset), kind, bytes}), to, symbol, bytes, offset, kind)

CUGRADE_HOOK_COPY(cudaMemcpy2DToArray,
                  (cudaArray_t array, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                   size_t rows, cudaMemcpyKind kind),
                  ({handle_end(array, y* width + x, width), {from, pitch}, kind, width, rows}), array, x, y,
                  from, pitch, width, rows, kind)

CUGRADE_HOOK_COPY(cudaMemcpy2DFromArray,
                  (void* to, size_t pitch, cudaArray_const_t array, size_t x, size_t y, size_t width,
                   size_t rows, cudaMemcpyKind kind),
                  ({{to, pitch}, handle_end(array, y* width + x, width), kind, width, rows}), to, pitch,
                  array, x, y, width, rows, kind)

}  // namespace cugrade::guest
