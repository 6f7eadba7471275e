#pragma once

#include <string>
#include <variant>
#include <vector>

#include "rubric/behaviour_specs.hpp"
#include "rubric/efficiency_spec.hpp"
#include "rubric/safety_spec.hpp"
#include "rubric/speed_spec.hpp"
#include "rubric/steps.hpp"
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
  /// Empty if the rubric has no `programs`, and for a manual check of the whole.
  std::string program;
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
  /// Taken from the starter for a build, whatever the student's copies hold. Folders and patterns are spelt
  /// out.
  std::vector<std::string> supplied;
  BuildRules build;
  Limits limits;
  HiddenFeedback hidden_feedback = HiddenFeedback::summary;
  std::vector<FindingKind> advisory;
  /// A check comes after those that it needs.
  std::vector<Check> checks;
  /// Those of `supplied` that a folder brought. Each source is compiled once, and linked where it is needed.
  std::vector<std::string> library;
  /// The starter's files that every run finds in its folder.
  std::vector<std::string> data;
  /// The starter's files that only hidden cases use. No handout may hold them.
  std::vector<std::string> hidden_data;
  /// What the student hands in for staff to read.
  std::vector<std::string> documents;
  std::vector<TodoStep> steps;
  /// Each of `programs` with its own files, build, limits and checks, whose `needs` may lie in another. The
  /// lists of files above are then those of all together. Go over them with `programs_of`.
  std::vector<Assignment> programs;
  /// The name of one of those.
  std::string program;

  bool is_advisory(FindingKind kind) const;
};

/// Adds what `assignment.yaml` says to an assignment that has its name and folders. With no folders, no file
/// is looked for.
Assignment read_rubric(const Field& document, Assignment assignment = {});

}  // namespace cugrade
