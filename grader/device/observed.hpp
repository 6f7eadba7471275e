#pragma once

#include <vector>

#include "checkers/checkers.hpp"
#include "device/record.hpp"
#include "protocol/host_facts.hpp"

namespace cugrade::device {

/// What the checks of host code look at, and where they report.
struct Observed {
  const protocol::Experiment& experiment;
  Record& record;
  emulator::Memory& memory;
  emulator::Checkers& checkers;
  /// By tag.
  const std::vector<protocol::HostStack>& stacks;

  const emulator::Allocation* live_allocation(emulator::Address address) const {
    const emulator::Allocation* allocation = memory.find(address);
    return allocation != nullptr && !allocation->freed ? allocation : nullptr;
  }
  const emulator::BufferUse* use_of(const emulator::Allocation& allocation) const {
    return checkers.stream_races().uses().of(allocation);
  }
};

/// A launch that has just run.
struct RanKernel {
  const std::string& name;
  const emulator::Kernel& code;
  const emulator::Launch& launch;
  const protocol::HostStack& stack;
  bool has_printed = false;
};

inline fact::Storage storage_of(const emulator::Allocation& allocation) {
  if (allocation.kind == emulator::MemoryKind::pinned) return fact::Storage::pinned;
  if (allocation.kind == emulator::MemoryKind::registered) return fact::Storage::registered;
  return allocation.kind == emulator::MemoryKind::managed ? fact::Storage::managed : fact::Storage::device;
}

/// `tile` for `image::tile`, from the name that the PTX gives it.
std::string plain_name_of(const emulator::Allocation& variable);

}  // namespace cugrade::device
