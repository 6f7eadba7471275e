#pragma once

// The order in which a student should mend things. It is worked out from the findings alone, so a stored
// score has it too, and it decides no point.

#include <cstdint>
#include <string>
#include <vector>

#include "score/score.hpp"

namespace cugrade::feedback {

/// A fault of one stage can cause those of the later ones.
enum class Stage : std::uint8_t {
  compile,
  refused_call,
  fault,
  race,
  wrong_result,
  /// What spoils no result: an unchecked call, an unfair timer, a leak, a technique that is not used.
  practice,
  efficiency,
};

Stage stage_of(FindingKind kind);

/// Whether a fault of this kind leaves it undefined what a program computes.
bool can_spoil_a_result(FindingKind kind);

/// One thing to mend.
struct Cause {
  /// With the tests of every check that met it, and a test to replay if it or an effect has one.
  Finding finding;
  /// The same mistake in other places, which one hint serves.
  std::vector<Finding> repeats;
  /// What it probably led to: one finding for its wrong results, and faults that follow from it.
  std::vector<Finding> effects;
  /// The ids of the checks that met any of these.
  std::vector<std::string> checks;
};

/// Each finding of the score is in one cause. They come by stage, and those that cost nothing come last,
/// except a remark on what was handed in and a compiler's warning that may be behind a failure.
std::vector<Cause> causes_of(const Score& score);
/// The same for one program's findings, given in the order in which they happened.
std::vector<Cause> causes_of(const std::vector<Finding>& findings);

/// The same findings, each cause followed by its repeats and effects.
std::vector<Finding> in_order_of_causes(const std::vector<Finding>& findings);

}  // namespace cugrade::feedback
