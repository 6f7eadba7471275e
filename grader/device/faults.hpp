#pragma once

// What follows from a kernel that did not finish: a fact, and an error for the program or else a stop.

#include <driver_types.h>

#include <string>

#include "device/observed.hpp"
#include "device/record.hpp"
#include "emulator/launch.hpp"
#include "emulator/memory.hpp"

namespace cugrade::device {

struct Aftermath {
  protocol::Fact fact;
  cudaError_t code = cudaSuccess;
  protocol::Stop stop = protocol::Stop::none;
};

Aftermath aftermath_of(const emulator::Outcome& outcome, const emulator::Launch& launch,
                       const std::string& kernel, const emulator::Memory& memory);

/// It needs no checker to have watched the launch.
protocol::Fact fact_of(const emulator::StrayWrite& stray, const RanKernel& kernel,
                       const emulator::Memory& memory);

/// The end of a guest that broke the protocol.
Stopped breach_of(const std::string& how);

}  // namespace cugrade::device
