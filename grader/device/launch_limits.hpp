#pragma once

// What a card lets a kernel have, given the registers and the stack that ptxas gave it.

#include <driver_types.h>

#include "device/registry.hpp"
#include "protocol/commands.hpp"

namespace cugrade::device {

class LaunchLimits {
 public:
  LaunchLimits(const RegisteredKernel& kernel, const cudaDeviceProp& card) : kernel_(kernel), card_(card) {}

  /// Throws EndCall if a card would refuse the launch, and Unsupported if only this device must.
  void require_room_for(const protocol::LaunchShape& shape) const;

  cudaFuncAttributes attributes() const;
  /// On one multiprocessor.
  int resident_blocks(std::int64_t threads, std::size_t dynamic_shared_bytes) const;
  /// The most that leaves room for so many blocks on a multiprocessor.
  std::size_t spare_shared_bytes(std::int64_t blocks) const;

 private:
  std::size_t most_dynamic_shared_bytes() const;
  int most_threads_for_registers() const;
  void require_room_to_cooperate(const protocol::LaunchShape& shape) const;

  const RegisteredKernel& kernel_;
  const cudaDeviceProp& card_;
};

inline emulator::Dim3 dimensions_of(protocol::Extent shape) { return {shape.x, shape.y, shape.z}; }

}  // namespace cugrade::device
