#pragma once

#include <string>
#include <vector>

#include "debugging/walkthrough.hpp"
#include "report/html_report.hpp"

namespace cugrade::report {

/// One self-contained page, which ends with `sources`.
std::string for_html(const debugging::Walkthrough& walk, const FileSet& sources);

/// For a grade's page: the races and the wrong values of some of its tests.
PageExtras pictures_of(const std::vector<debugging::Walkthrough>& walks);

}  // namespace cugrade::report
