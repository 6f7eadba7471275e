#pragma once

// What a profile's two renderings share.

#include <string>
#include <vector>

#include "grading/profile.hpp"

namespace cugrade::report {

using Cells = std::vector<std::string>;

/// The name, this run, the last run, the goal, and "ok" or "too high".
Cells cells_of(const grading::ProfileFigure& figure);
constexpr const char* bounded_heading = "Counted for points, on small tests";

/// Those that take a fair share of the time or reach memory, the costliest first.
std::vector<const protocol::LineProfile*> lines_worth_showing(const protocol::KernelProfile& kernel);
/// Its place, its share of the time, sectors, turns at the banks, idle lanes and source text.
Cells cells_of(const protocol::LineProfile& line, const protocol::KernelProfile& kernel,
               const FileSet& sources);
inline const Cells line_headings = {"line", "time", "sectors per request", "bank turns", "idle lanes", ""};

/// "Avoid bank conflicts (a.cu:12): saves about 45 us".
std::string heading_of(const feedback::Advice& advice);
std::string source_at(const SourceLine& where, const FileSet& sources);

}  // namespace cugrade::report
