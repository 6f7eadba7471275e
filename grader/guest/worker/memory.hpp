#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "support/mapping.hpp"

namespace cugrade::guest {

/// Throws a GraderError if one of the worker's own CUDA calls failed.
void require_success(cudaError_t status);

/// Bytes on the host or on the device, behind one interface. On the host, the pages on both sides fault.
class Memory {
 public:
  Memory() = default;
  Memory(std::size_t bytes, bool on_device);

  /// On the emulated device: a buffer whose guard zones are only the padding of its allocation. Empty on a
  /// card.
  static std::optional<Memory> emulated_argument(std::size_t bytes, std::optional<std::uint8_t> poison);

  char* data() const { return data_; }
  void fill(std::size_t offset, std::uint8_t byte, std::size_t count) const;
  void write(std::size_t offset, const char* source, std::size_t count) const;
  void read(std::size_t offset, char* destination, std::size_t count) const;

 private:
  struct Free {
    void operator()(void* address) const { cudaFree(address); }
  };

  Mapping host_;
  std::unique_ptr<void, Free> device_;
  char* data_ = nullptr;
};

}  // namespace cugrade::guest
