#pragma once

// A program that makes its own input is drafted a case that replaces it. A copy has no type, so that is told
// from its bytes.

#include <string>
#include <vector>

#include "rubric/tests_spec.hpp"

namespace cugrade::authoring {

struct ArrayDraft {
  std::size_t count = 0;
  NumberType type = NumberType::float_or_double;
  /// The range of an upload's values.
  double low = 0;
  double high = 0;

  bool operator==(const ArrayDraft&) const = default;
};

struct ArrayDrafts {
  std::vector<ArrayDraft> uploads;
  std::vector<ArrayDraft> downloads;

  bool operator==(const ArrayDrafts&) const = default;
};

/// From what each copy of a run held, and what it printed. Empty unless there is an input to replace and a
/// result to compare. It has no downloads if the host finishes the result, which is then in the output.
ArrayDrafts arrays_behind(const std::vector<std::string>& uploads, const std::vector<std::string>& downloads,
                          std::string_view output);

}  // namespace cugrade::authoring
