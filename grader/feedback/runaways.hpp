#pragma once

#include "protocol/facts.hpp"

namespace cugrade::feedback {

constexpr const char* look_at_the_loop =
    "Look at the loop around this line. Does its condition ever become false?";

/// The fact's `kernel` is the call at which the program was stopped.
inline Finding endless_calls(const protocol::Fact& fact) {
  return {.kind = FindingKind::timeout,
          .where = fact.where,
          .message = "the program keeps calling " + fact.kernel + ", and does not end",
          .hint = look_at_the_loop};
}

}  // namespace cugrade::feedback
