#pragma once

// The two ways out of a command that cannot be performed.

#include <driver_types.h>

#include <optional>

#include "protocol/facts.hpp"

namespace cugrade::device {

using fact::Operand;
using fact::Reason;

/// Thrown to end a call with an error.
struct EndCall {
  /// The program did nothing wrong in this call.
  explicit EndCall(cudaError_t error) : code(error) {}
  EndCall(cudaError_t error, Reason reason, Operand operand, std::integral auto... numbers)
      : code(error), refused({reason, operand, {static_cast<std::uint64_t>(numbers)...}}) {}
  EndCall(cudaError_t error, Reason reason, std::integral auto... numbers)
      : EndCall(error, reason, Operand{}, numbers...) {}

  EndCall as(FindingKind graver_kind) && {
    kind = graver_kind;
    return std::move(*this);
  }

  cudaError_t code;
  /// The server adds which call it was.
  std::optional<fact::RefusedCall> refused;
  FindingKind kind = FindingKind::api_error;
};

/// Thrown to stop a program that needs something which the CPU back end lacks.
using fact::Unsupported;

inline void require(bool condition, Reason reason, cudaError_t code = cudaErrorInvalidValue) {
  if (!condition) throw EndCall(code, reason);
}

}  // namespace cugrade::device
