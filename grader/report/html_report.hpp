#pragma once

#include <string>

#include "report/html.hpp"
#include "rubric/assignment.hpp"
#include "score/score.hpp"

namespace cugrade::report {

/// One self-contained page: the points, the findings, what each timer covered, the speed, and `sources` with
/// each finding under its line. `notice` goes below the total. Staff details are shown if the score has them.
std::string for_html(const Score& score, const Assignment& assignment, const FileSet& sources,
                     const Html& notice = {});

}  // namespace cugrade::report
