#pragma once

#include <vector>

#include "rubric/fields.hpp"
#include "rubric/safety_spec.hpp"
#include "score/technique.hpp"

namespace cugrade {

struct UsesSpec {
  Workload workload;
  /// Each has an equal share of the points, and is met by any one of its techniques.
  std::vector<std::vector<Technique>> required;
  /// To run any of these costs all the points.
  std::vector<Technique> forbidden;
};

UsesSpec read_uses_spec(Fields& fields);

}  // namespace cugrade
