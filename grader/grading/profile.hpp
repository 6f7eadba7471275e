#pragma once

// Where an answer or a program would spend its time on a card, beside its last run and its goals.

#include <optional>
#include <string>
#include <vector>

#include "checks/check.hpp"
#include "feedback/tuning.hpp"
#include "grading/loose_program.hpp"
#include "submission/snapshot.hpp"

namespace cugrade::grading {

/// Less is better.
struct ProfileFigure {
  enum class Unit : std::uint8_t { number, seconds, bytes, share };

  std::string name;
  Unit unit = Unit::number;
  double value = 0;
  std::optional<double> goal;
  std::optional<double> last;

  bool misses_its_goal() const { return goal && value > *goal * (1 + 1e-9); }
};

struct Profile {
  std::string title;
  FileSet sources;
  /// What makes it wrong, which matters more than its speed.
  std::vector<Finding> faults;
  /// Empty if it did not build, or did not run to its end.
  std::optional<protocol::Estimate> estimate;
  std::vector<ProfileFigure> figures;
  /// What the rubric bounds, counted on the tests that it names.
  std::vector<ProfileFigure> bounded;
  std::vector<feedback::Advice> advice;
  std::string note;
};

struct ProfileChoice {
  /// If empty, the test that is timed, or else one that is counted, or else the last.
  std::string test;
  /// Of a rubric that has several.
  std::string program;
  /// A grade has its own findings.
  bool looks_for_faults = true;
};

/// On the emulator and with public tests, whatever the settings say. An unknown test is an InputError.
Profile profile_answer(const Assignment& assignment, const submission::Snapshot& snapshot,
                       const ProfileChoice& choice, checks::Settings settings);

/// Runs it as `run_loose_program` does. Unless it `runs_whole`, long launches are only sampled.
Profile profile_program(const LooseProgram& program, LooseRunOptions options, bool runs_whole);

/// Fills in each figure's `last`, from the latest profile of other sources under this name, and keeps this
/// one.
void compare_with_the_last(Profile& profile, const std::string& name, const toolchain::Cache& cache);

}  // namespace cugrade::grading
