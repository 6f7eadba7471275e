#pragma once

#include <string>
#include <variant>
#include <vector>

#include "rubric/behaviour_specs.hpp"
#include "rubric/efficiency_spec.hpp"
#include "rubric/safety_spec.hpp"
#include "rubric/speed_spec.hpp"
#include "rubric/tests_spec.hpp"
#include "rubric/uses_spec.hpp"
#include "score/finding.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"

namespace cugrade {

struct ManualSpec {};

using CheckSpec = std::variant<TestsSpec, ErrorHandlingSpec, FairTimingSpec, SafetySpec, EfficiencySpec,
                               UsesSpec, SpeedSpec, ManualSpec>;

/// Another check that must earn something before this one counts.
struct Need {
  std::string id;
  /// The least share of its points; 0 means any credit.
  double share = 0;
};

struct Check {
  std::string id;
  std::string kind;
  double points = 0;
  std::vector<Need> needs;
  CheckSpec spec;
};

/// How much a student learns of a hidden test that failed.
enum class HiddenFeedback {
  /// Only how many failed.
  count,
  /// Its name, the kind of failure, the line and the pattern, but no value or output.
  summary,
  /// As much as of a public test.
  full,
};

inline Names names_of(HiddenFeedback /*tag*/) {
  static constexpr std::string_view names[] = {"count", "summary", "full"};
  return names;
}

enum class Library { thrust, cub, cublas };

inline Names names_of(Library /*tag*/) {
  static constexpr std::string_view names[] = {"thrust", "cub", "cublas"};
  return names;
}

struct BuildRules {
  /// For nvcc. `architecture` is among them, as -arch.
  std::vector<std::string> flags;
  /// Linked with `-l`.
  std::vector<std::string> libraries;
  std::vector<Library> forbid;
  Limits limits = default_compile_limits;
};

struct Assignment {
  std::string name;
  std::string title;
  /// The rubric, the handout and the tests.
  Path folder;
  Path starter_folder;
  /// Absent from a handout.
  Path reference_folder;
  /// What the student hands in.
  std::vector<std::string> files;
  /// Taken from the starter, whatever the student's copies hold.
  std::vector<std::string> supplied;
  BuildRules build;
  Limits limits;
  HiddenFeedback hidden_feedback = HiddenFeedback::summary;
  std::vector<FindingKind> advisory;
  /// A check comes after those that it needs.
  std::vector<Check> checks;

  bool is_advisory(FindingKind kind) const;
};

/// Reads what `assignment.yaml` says; the caller fills in the name and the folders.
Assignment read_rubric(const Field& document);

}  // namespace cugrade
