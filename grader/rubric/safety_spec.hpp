#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rubric/behaviour_specs.hpp"
#include "rubric/fields.hpp"
#include "score/finding.hpp"

namespace cugrade {

/// What runs under the emulator's checkers: some of the assignment's tests, or the student's `main`.
struct Workload {
  /// A GoogleTest filter, over whole-program cases too. Empty selects none.
  std::string filter = "*";
  /// How many hidden tests a handout lacks.
  std::size_t withheld = 0;
  /// Runs in place of the tests.
  std::optional<SmallRun> main;
};

/// Every kind of fault that the checkers find.
std::vector<FindingKind> safety_kinds();

/// Whether a rubric that lists one kind means the other too, as a missing wait is a race.
bool covers(FindingKind listed, FindingKind found);

struct SafetySpec {
  Workload workload;
  /// One finding of any of these costs all the points.
  std::vector<FindingKind> kinds = safety_kinds();
  /// Every thread of a block must reach every barrier: even one that goes straight to the exit is at fault.
  bool strict_barriers = false;
};

Workload read_workload(Fields& fields);
SafetySpec read_safety_spec(Fields& fields);

}  // namespace cugrade
