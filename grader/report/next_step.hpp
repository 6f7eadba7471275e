#pragma once

// What `cugrade watch` shows after a save.

#include <string>

#include "report/progress.hpp"
#include "report/terminal.hpp"

namespace cugrade::report {

/// The steps with their marks, and the TODOs of the present one, at their lines in `sources`. `starter` has
/// the text of those that the student has deleted. Empty if the rubric has no steps.
std::string steps_for_terminal(const Progress& progress, const FileSet& sources, const FileSet& starter,
                               TerminalStyle style);

/// The next cause alone, so that it fits a screen. Where no point is lost, the first finding that costs none.
std::string cause_for_terminal(const Progress& progress, const Score& score, TerminalStyle style);

/// What was fixed, and how the score stands. Once nothing is lost, also the speed and what is checked later.
std::string standing_for_terminal(const Progress& progress, const Score& score, TerminalStyle style);

/// The present step's.
std::vector<std::string> hints_of(const Progress& progress);

}  // namespace cugrade::report
