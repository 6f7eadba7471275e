#pragma once

#include <vector>

#include "classroom/standing.hpp"
#include "rubric/assignment.hpp"

namespace cugrade::report {

/// Writes all of a class folder that follows from its scores: report.html, feedback/, feedback.zip, sources/
/// and starter/. What is out of date there is removed.
void write_class_files(const classroom::Classroom& classroom, const Assignment& assignment,
                       const classroom::ScoreStore& scores,
                       const std::vector<classroom::Standing>& standings);

}  // namespace cugrade::report
