#pragma once

#include <optional>
#include <string>

#include "score/score.hpp"

namespace cugrade::report {

/// When Gradescope shows a result to the student, in its own words.
enum class Visibility { visible, after_due_date, after_published };

inline Names names_of(Visibility /*tag*/) {
  static constexpr std::string_view names[] = {"visible", "after_due_date", "after_published"};
  return names;
}

struct GradescopeRun {
  Score score;
  Visibility visibility = Visibility::visible;
  /// What students see until `score` is shown: a grade with the public tests only.
  std::optional<Score> preview;
  double seconds = 0;
  bool ran_out_of_time = false;
  /// The container's, which may be less than the rubric allows.
  bool ran_out_of_memory = false;
};

/// `results.json`, with a test for each check. Gradescope knows no pending points, so they are in no test's
/// maximum. It shows even an undecided score as 0, so a run that we failed is a GraderError: with no file,
/// Gradescope records a failure of the autograder.
std::string gradescope_results(const GradescopeRun& run);

}  // namespace cugrade::report
