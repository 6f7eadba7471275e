#pragma once

#include <driver_types.h>

#include <string_view>

#include "device/record.hpp"
#include "emulator/launch.hpp"

namespace cugrade::device {

/// What follows from a kernel that did not finish: an error for the program, or else a stop.
struct Fault {
  Finding finding;
  cudaError_t code = cudaSuccess;
  protocol::Stop stop = protocol::Stop::none;
};

Fault fault_of(const emulator::Outcome& outcome, const emulator::Launch& launch, std::string_view kernel,
               const emulator::Memory& memory);

/// The finding for something that the CPU back end cannot do.
Finding unsupported_finding(std::string_view what);

/// The end of a guest that broke the protocol.
Stopped breach_of(std::string_view how);

}  // namespace cugrade::device
