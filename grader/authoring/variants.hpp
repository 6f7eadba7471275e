#pragma once

// `reference/<name>/variants.yaml`: mistakes and other right answers, each a small edit of the reference,
// with the result that it must get.

#include <optional>
#include <string>
#include <vector>

#include "protocol/mutation.hpp"
#include "rubric/assignment.hpp"
#include "score/score.hpp"

namespace cugrade::authoring {

struct ExpectedFinding {
  FindingKind kind = FindingKind::wrong_result;
  /// Text on the line that must be blamed; empty for any line.
  std::string at;
};

struct Expectation {
  /// The checks that must take points. Every other must take none, unless its `needs` block it.
  std::vector<std::string> loses;
  /// Checks that may go either way, because the program's behaviour is undefined.
  std::vector<std::string> may_lose;
  std::optional<double> score;
  std::vector<ExpectedFinding> findings;
  /// What the student must be shown first.
  std::optional<ExpectedFinding> cause;
};

struct Variant {
  std::string name;
  FileSet files;
  Expectation expectation;
};

/// Staff's word that a mutant may keep full marks.
struct Excuse {
  protocol::MutationKind kind = protocol::MutationKind::outputs_zeroed;
  /// Text on the reference's line.
  std::string at;
};

struct Variants {
  /// What the starter must get, if the file says.
  std::optional<Expectation> starter;
  std::vector<Variant> answers;
  std::vector<Excuse> excuses;
};

/// Why a check took points or is pending, in one line.
std::string first_charge_in(const CheckScore& check);

/// Empty if there is no such file. An edit that does not apply is an InputError with its line.
Variants read_variants(const Assignment& assignment);

/// Each way in which the score is not the expected one. Pending points can still go either way.
std::vector<std::string> differences(const Expectation& expected, const Score& score);

}  // namespace cugrade::authoring
