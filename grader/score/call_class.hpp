#pragma once

#include "support/names.hpp"

namespace cugrade {

/// The groups of CUDA calls that error handling gives credit by.
enum class CallClass { allocation, copy, launch, wait, free, query, event, library };

inline Names names_of(CallClass /*tag*/) {
  static constexpr std::string_view names[] = {"allocation", "copy",  "launch", "wait",
                                               "free",       "query", "event",  "library"};
  return names;
}

}  // namespace cugrade
