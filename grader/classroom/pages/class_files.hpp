#pragma once

#include <vector>

#include "classroom/gradebook/standing.hpp"
#include "rubric/assignment.hpp"

namespace cugrade::classroom {

/// Writes all of a class folder that follows from its scores: report.html, staff/, feedback/, feedback.zip,
/// sources/, documents/, ungraded/ and starter/. What is out of date there is removed.
void write_class_files(const Classroom& classroom, const Assignment& assignment, const ScoreStore& scores,
                       const std::vector<Standing>& standings);

}  // namespace cugrade::classroom
