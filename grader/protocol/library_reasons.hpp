#pragma once

// What can be wrong with a call of cuBLAS, cuFFT, cuRAND or cuSPARSE. feedback/library_calls.cpp has a row of
// words for each.

#include <array>
#include <cstdint>
#include <string>
#include <tuple>

namespace cugrade::fact {

/// The call returned an error, and did nothing.
struct RefusedLibraryCall {
  enum class Reason : std::uint8_t {
    not_created,
    null_argument,
    too_small,
    too_large,
    short_leading_dimension,
    bad_value,
    not_a_multiple,
    unmatched_types,
    unmatched_shapes,
    overlap,
    wrong_plan,
    wrong_generator,
    misaligned,
    last = misaligned
  };

  Reason reason = Reason::not_created;
  /// As the library's manual names it.
  std::string argument;
  /// Its value, and the limit.
  std::array<std::int64_t, 2> numbers{};
  /// The name of what the call returned.
  std::string status;

  static auto members(auto& self) { return std::tie(self.reason, self.argument, self.numbers, self.status); }
};

/// What a library's work met in the memory of one argument.
enum class LibraryTrouble : std::uint8_t {
  outside,
  freed,
  null_pointer,
  host_pointer,
  wild,
  misaligned,
  unwritten,
  unwritten_result,
  bad_index,
  bad_offset,
  last = bad_offset
};

}  // namespace cugrade::fact
