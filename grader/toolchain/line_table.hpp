#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "score/finding.hpp"
#include "support/files.hpp"

namespace cugrade::toolchain {

/// Maps host code in a built submission to the student's lines. Any thread may ask.
class LineTable {
 public:
  explicit LineTable(const Path& library);

  /// The student's own frames, innermost first, of a stack of return addresses, each given as its offset
  /// from where the library is loaded. Frames in headers of the toolkit or the system, in nvcc's stubs
  /// and outside the library are left out. nvcc gives a whole statement the line on which it begins.
  std::vector<SourceLine> student_frames(std::span<const std::uint64_t> return_offsets) const;

  /// Whether Thrust, CUB or libcu++ made the innermost call, rather than the student's code (directly, or
  /// through one of the runtime's wrappers or a launch stub).
  bool called_by_library(std::span<const std::uint64_t> return_offsets) const;

  /// Whether the outermost of the frames in Thrust and CUB is Thrust's. Each of the two calls the other.
  bool called_through_thrust(std::span<const std::uint64_t> return_offsets) const;

 private:
  struct Rows;
  std::shared_ptr<const Rows> rows_;
};

}  // namespace cugrade::toolchain
