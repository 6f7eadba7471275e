#pragma once

// What a class run and an export say in the terminal.

#include <chrono>
#include <string>
#include <vector>

#include "classroom/gradebook/standing.hpp"

namespace cugrade::classroom {

/// "Grading [#####---------------] 50/200, about 1 min 10 s left".
std::string progress_text(std::string_view activity, std::size_t done, std::size_t total,
                          std::chrono::duration<double> elapsed);

/// Who has no grade and why, and which submissions are nobody's; then a line of counts.
std::string class_summary(const Classroom& classroom, const std::vector<Standing>& standings);

/// "82 -> 90 (tests 40 -> 48)".
std::string change_text(const ScoreChange& change);

/// Empty if there are none.
std::string changes_summary(const std::vector<ScoreChange>& changes);

/// The same facts for a script. `graded_now` counts the submissions that this run took up.
std::string class_yaml(const Classroom& classroom, const std::vector<Standing>& standings,
                       const std::vector<ScoreChange>& changes, std::size_t graded_now);

}  // namespace cugrade::classroom
