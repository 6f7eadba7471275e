#pragma once

#include <string>
#include <vector>

#include "checks/check.hpp"

namespace cugrade::authoring {

/// One claim about an assignment, and whether it held.
struct Proof {
  std::string subject;
  /// Set where the claim is about a graded answer.
  std::optional<Score> score;
  std::vector<std::string> faults;
  /// Mistakes that the checks miss. They do not make the claim fail.
  std::vector<std::string> weaknesses;
};

struct ValidationOptions {
  /// How many answers are graded at once.
  std::size_t jobs = 1;
  /// If not empty, only the answers with these names are graded: `reference`, `starter`, `mutants`, or a
  /// variant's.
  std::vector<std::string> only;
  /// Weaknesses are faults.
  bool is_strict = false;
};

/// Grades the reference under several seeds, the starter, an answer that does nothing and every variant, and
/// checks that the variants exercise every check, that mutants of the reference lose points, and that the
/// handout works and gives nothing away.
std::vector<Proof> validate(const Assignment& assignment, const checks::Settings& settings,
                            const ValidationOptions& options);

}  // namespace cugrade::authoring
