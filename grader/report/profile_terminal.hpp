#pragma once

#include "grading/profile.hpp"
#include "report/terminal.hpp"

namespace cugrade::report {

/// What to change first comes last, where the eye is.
std::string for_terminal(const grading::Profile& profile, TerminalStyle style);

}  // namespace cugrade::report
