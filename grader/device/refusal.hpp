#pragma once

#include <driver_types.h>

#include <stdexcept>
#include <string>

#include "score/finding.hpp"

namespace cugrade::device {

/// Thrown to end a call with an error.
struct Refusal {
  cudaError_t code = cudaErrorInvalidValue;
  /// Follows "cudaFree failed with ...: ". Empty if the program did nothing wrong in this call.
  std::string reason;
  std::string hint;
  FindingKind kind = FindingKind::api_error;
};

/// The program needs something that the CPU back end lacks. The message names it.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool condition, const char* reason, cudaError_t code = cudaErrorInvalidValue) {
  if (!condition) throw Refusal{code, reason};
}

}  // namespace cugrade::device
