#pragma once

// The one stack walker. A stack holds only the submission's frames, as offsets from where it is loaded.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "protocol/experiment.hpp"
#include "protocol/host_facts.hpp"

namespace cugrade::guest {

struct LoadedObject {
  std::uintptr_t base = 0;
  std::uintptr_t first = 0;
  std::uintptr_t end = 0;
  /// Its static and global variables.
  std::vector<std::span<const std::uintptr_t>> data;
  std::span<const std::uint8_t> code;

  /// One that holds nothing, if there is none.
  static LoadedObject holding(const void* address);
  bool holds(std::uintptr_t address) const { return first <= address && address < end; }
};

/// Fills `frames` from this thread's stack, and returns how many there are. After its first use, a signal
/// handler may call it.
std::size_t walk_stack(const LoadedObject& object, std::span<std::uint64_t> frames);

/// The same, but many times quicker for a stack that this thread has had before.
protocol::HostStack present_stack(const LoadedObject& object);

/// Empty unless `address` is in a frame of the object's, on this thread's stack.
std::optional<fact::HostObject> place_in_a_frame(const LoadedObject& object, std::uintptr_t address);

}  // namespace cugrade::guest
