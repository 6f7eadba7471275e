#pragma once

// Grades the starter of an assignment in trials/, whose functions are right or wrong on purpose.

#include <gmock/gmock.h>

#include <algorithm>
#include <iostream>

#include "grading/grade.hpp"
#include "rubric/course.hpp"
#include "score/yaml.hpp"

namespace cugrade {

inline Assignment trial_assignment(const std::string& name) {
  return Course(Path(CUGRADE_SOURCE_DIR) / "tests/end_to_end/trials").load(name);
}

inline Assignment with_only(Assignment assignment, const std::vector<std::string>& ids) {
  std::erase_if(assignment.checks,
                [&](const Check& check) { return std::ranges::count(ids, check.id) == 0; });
  return assignment;
}

inline checks::Settings trial_settings(const std::optional<toolchain::Card>& card) {
  return {.card = card, .seed = 1, .author = sandbox::Author::user};
}

inline Score grade_trial(const Assignment& assignment, const checks::Settings& settings) {
  Score score = grading::grade(
      assignment, submission::take_snapshot({assignment.starter_folder}, assignment.files), settings);
  std::cout << to_yaml(score);
  return score;
}

inline const CheckScore& check_named(const Score& score, const std::string& id) {
  return score.checks.at(std::ranges::find(score.checks, id, &CheckScore::id) - score.checks.begin());
}

}  // namespace cugrade
