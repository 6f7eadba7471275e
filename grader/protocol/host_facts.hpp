#pragma once

// Facts about what host code does with the device's memory, and with its own in a copy.

#include <cstdint>
#include <string>
#include <tuple>

#include "protocol/call_reasons.hpp"

namespace cugrade::fact {

/// Which call some memory came from.
enum class Storage : std::uint8_t { device, managed, pinned, registered, last = registered };

/// The fact's earlier stack is where the work was issued, and its `kernel` is empty unless that is one.
struct MissingWait {
  enum class Deed : std::uint8_t { read, write, free, last = free };

  Deed deed = Deed::read;
  Storage storage = Storage::managed;
  /// Of a __managed__ variable.
  std::string variable;
  bool work_writes = false;

  static auto members(auto& self) {
    return std::tie(self.deed, self.storage, self.variable, self.work_writes);
  }
};

/// The program ends before a kernel that prints.
struct LostOutput {
  static auto members(auto& /*self*/) { return std::tie(); }
};

/// A blocking upload from pageable memory races with later work, which the earlier stack names.
struct LateUpload {
  static auto members(auto& /*self*/) { return std::tie(); }
};

/// What a pointer to the host's own memory points into, as the guest tells it.
struct HostObject {
  enum class Home : std::uint8_t { heap, argument, stack, image, last = image };

  Home home = Home::heap;
  /// From the object's start. For a variable it is at first from the address of its frame, or of the
  /// submission: the grader finds the variable, and so its size and name, in the debugging information.
  std::int64_t offset = 0;
  std::uint64_t size = 0;
  /// On the stack: the return address into the function that has the frame, as in a HostStack.
  std::uint64_t function = 0;

  static auto members(auto& self) { return std::tie(self.home, self.offset, self.size, self.function); }
};

struct HostOverrun {
  Operand operand = Operand::destination;
  std::uint64_t bytes = 0;
  HostObject object;
  std::string variable;

  static auto members(auto& self) { return std::tie(self.operand, self.bytes, self.object, self.variable); }
};

struct OverlappingCopy {
  std::uint64_t bytes = 0;
  std::uint64_t distance = 0;

  static auto members(auto& self) { return std::tie(self.bytes, self.distance); }
};

/// A copy or memset whose size is the number of its buffer's elements.
struct ElementsForBytes {
  std::uint64_t count = 0;
  std::uint64_t element_size = 0;
  /// Of a download.
  HostObject destination;

  static auto members(auto& self) { return std::tie(self.count, self.element_size, self.destination); }
};

struct FillValue {
  std::int32_t value = 0;

  static auto members(auto& self) { return std::tie(self.value); }
};

/// free or delete was given the runtime's memory.
struct FreedByHost {
  Storage storage = Storage::device;

  static auto members(auto& self) { return std::tie(self.storage); }
};

/// Host code wrote to its own stand-in for a variable that the fact's kernel reads.
struct AssignedSymbol {
  std::string name;
  bool is_constant = false;

  static auto members(auto& self) { return std::tie(self.name, self.is_constant); }
};

/// The host has bytes of a buffer that nothing wrote.
struct UnwrittenResult {
  Storage storage = Storage::device;
  std::uint64_t size = 0;
  std::uint64_t first = 0;
  std::uint64_t bytes = 0;
  /// If the fact's kernel had too few threads for its elements: how many, and for how many.
  std::uint64_t threads = 0;
  std::uint64_t elements = 0;

  static auto members(auto& self) {
    return std::tie(self.storage, self.size, self.first, self.bytes, self.threads, self.elements);
  }
};

}  // namespace cugrade::fact
