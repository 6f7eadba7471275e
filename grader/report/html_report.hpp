#pragma once

#include <string>
#include <vector>

#include "feedback/causes.hpp"
#include "report/html.hpp"
#include "rubric/assignment.hpp"
#include "score/score.hpp"

namespace cugrade::report {

/// What staff wrote about one line.
struct LineComment {
  SourceLine where;
  std::string text;
};

/// What a class adds to a student's page.
struct PageExtras {
  /// If not empty, it is the window's title.
  std::string title;
  Html above;
  /// It goes below the total.
  Html notice;
  /// They go below the causes.
  Html pictures;
  Html below;
  std::vector<LineComment> comments;
  std::string_view style;
};

/// With a heading, and links to the lines of `annotated_source`.
Html cause_cards(const std::vector<feedback::Cause>& causes, const FileSet& sources);
/// One of `sources`, with each cause under its line.
Html annotated_source(const std::string& name, const FileSet& sources,
                      const std::vector<feedback::Cause>& causes,
                      const std::vector<LineComment>& comments = {});

/// One self-contained page: the causes in order, the points, what each timer covered, the speed, and
/// `sources` with each cause under its line. Staff details are shown if the score has them.
std::string for_html(const Score& score, const Assignment& assignment, const FileSet& sources,
                     const PageExtras& extras = {});
inline std::string for_html(const Score& score, const Assignment& assignment, const FileSet& sources,
                            const Html& notice) {
  return for_html(score, assignment, sources, PageExtras{.notice = notice});
}

}  // namespace cugrade::report
