#pragma once

// What the student wrote in a call. It only names things in messages, and decides no point.

#include <string>
#include <string_view>

namespace cugrade::toolchain {

/// Each is a variable, such as `d_out` or `grid.cells`; or empty if the call has anything more there.
struct CallOperands {
  /// The pointer that an allocation sets.
  std::string allocated;
  std::string destination;
  std::string source;
  /// The size of a copy or memset is plainly in bytes, as one with a sizeof is.
  bool counts_bytes = false;
};

/// Of the allocation, copy or memset in the statement that begins at this line. If there are several, the
/// text cannot tell which is meant, and nothing is named.
CallOperands operands_at(std::string_view source, int line);

}  // namespace cugrade::toolchain
