#pragma once

// Grades what is left of a class. Each score is saved the moment it is known and nothing else is written, so
// a run may be killed at any time, and several runs may share a class if their students differ.

#include <functional>
#include <string>
#include <vector>

#include "checks/check.hpp"
#include "classroom/gradebook/score_store.hpp"
#include "classroom/intake/collect.hpp"

namespace cugrade::classroom {

/// `grading::grade`, or a stand-in.
using GradeFunction = std::function<Score(const Assignment&, const submission::Snapshot&,
                                          const checks::Settings&, const std::vector<CheckScore>& settled)>;
/// `grading::build_ahead`, or a stand-in.
using BuildFunction =
    std::function<void(const Assignment&, const submission::Snapshot&, const checks::Settings&)>;

/// The hand-ins whose score is absent, out of date, or has points that a run could decide.
std::vector<const Handin*> work_left(const Classroom& classroom, const Assignment& assignment,
                                     const ScoreStore& scores, bool has_card);

/// One class has the scores of one version of cugrade. If anything is left to grade, this makes `version` the
/// class's, which puts every earlier score out of date. True if there were any.
bool move_to_version(const std::string& version, const ClassFolder& folder, const Assignment& assignment,
                     bool has_card);

struct RunOptions {
  GradeFunction grade;
  BuildFunction build_ahead = [](const auto&...) {};
  /// None means the CPU back end.
  std::vector<toolchain::Card> cards;
  std::size_t jobs = 1;
  Progress progress;
};

/// Returns "student: reason" for each whom the grader failed on. Their earlier scores are kept.
std::vector<std::string> grade_class(const Classroom& classroom, const Assignment& assignment,
                                     const ScoreStore& scores, const std::vector<const Handin*>& work,
                                     const RunOptions& options);

}  // namespace cugrade::classroom
