#pragma once

// What a kernel's code says about its variables, which PTX no longer names. It is worked out once, at the
// first launch.

#include <string>
#include <unordered_map>
#include <vector>

#include "emulator/execute/program.hpp"

namespace cugrade::emulator {

/// The array that an access's address is always made from, where there is only one.
struct IndexedArray {
  /// In the frame. Its size is 0 if it is no local array, and includes the gap before the next one.
  LocalRange local;
  /// Among `KernelStudy::extern_arrays`, counted from 1; or 0.
  std::uint8_t extern_array = 0;
};

struct KernelStudy {
  explicit KernelStudy(const Kernel& kernel);

  /// The names of its `extern __shared__` arrays.
  std::vector<std::string> extern_arrays;
  /// By instruction.
  std::vector<IndexedArray> arrays;

  /// For the student's functions that have any: what may be read before it is given a value.
  std::unordered_map<const Function*, std::vector<Slot>> unset_slots;
  /// False for a library's kernel.
  bool has_local_variables = false;

  /// On a card's stack.
  std::uint64_t largest_frame = 0;
  /// For one frame of every function.
  std::uint64_t stack_without_recursion = 0;
  bool calls_malloc = false;
};

/// Where a frame's variables start, after its parameters and results.
std::uint32_t start_of_variables(const Function& function);
/// The value that every lane finds in a constant. A narrow one is there twice.
std::uint64_t bits_in(const Program& program, Slot constant);

}  // namespace cugrade::emulator
