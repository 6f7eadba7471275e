#pragma once

// From a score to a grade:  raw score, with staff's points  -  late penalty  +  adjustments.

#include <optional>
#include <string>
#include <vector>

#include "classroom/gradebook/score_store.hpp"

namespace cugrade::classroom {

enum class State {
  graded,
  missing,
  excused,
  /// Something is undecided, so there is no grade yet.
  held,
};

inline Names names_of(State /*tag*/) {
  static constexpr std::string_view names[] = {"graded", "missing", "excused", "held"};
  return names;
}

struct Standing {
  const Handin* handin = nullptr;
  State state = State::held;
  /// Why it is held.
  std::string reason;
  /// `--release` would lift that reason.
  bool awaits_release = false;
  /// In the rubric's order, with staff's points in place.
  std::vector<CheckTotal> checks;
  double raw = 0;
  double pending = 0;
  double late_penalty = 0;
  double adjustment = 0;
  /// On the gradebook's scale. Only this is ever exported as a grade.
  std::optional<double> grade;
  /// One sentence for each step between the grader's score and the grade. The student may read them.
  std::vector<std::string> steps;
  /// The student may read these too.
  std::vector<StaffComment> comments;
};

/// One for each student.
std::vector<Standing> standings_of(const Classroom& classroom, const ScoreStore& scores);

/// What the grade would be if the student earned `more` of the pending points.
double grade_with(double more, const Standing& standing, const Classroom& classroom);

/// The gradebook's maximum.
double grade_scale(const Classroom& classroom);

}  // namespace cugrade::classroom
