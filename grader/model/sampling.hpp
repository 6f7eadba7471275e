#pragma once

// The speed model estimates a launch's time on an H200 in two steps.
//
// Sampling runs a few of the launch's blocks on their real inputs, with their long loops shortened. It finds
// how busy they keep each part of the card, and how long a block would take alone. That costs about the same
// for a launch of any size. Then launch_time.hpp lets the blocks compete.

#include <span>
#include <utility>
#include <vector>

#include "emulator/device.hpp"
#include "model/machine_code.hpp"
#include "model/sample.hpp"

namespace cugrade::model {

/// What the sampled blocks have overwritten in global memory.
class Overwritten {
 public:
  void keep(emulator::Memory& memory, emulator::Address address, std::size_t size);
  /// Not what has been freed since, as a cooperative launch's workspace is.
  void restore();

 private:
  struct Piece {
    emulator::Address address = 0;
    std::size_t size = 0;
    std::array<std::byte, 16> bytes{};
  };

  /// From there to the end of its allocation. Empty if it has none.
  std::span<std::byte> bytes_at(emulator::Address address);

  emulator::Memory* memory_ = nullptr;
  emulator::Memory::Window window_;
  std::vector<Piece> pieces_;
};

LaunchShape shape_of(const emulator::Kernel& kernel, const emulator::Launch& launch);

/// Restore what it has `overwritten` before running the launch in earnest.
Sample sample_launch(emulator::Device& device, const emulator::Kernel& kernel, const MachineCode& code,
                     emulator::Launch launch, Overwritten& overwritten);

}  // namespace cugrade::model
