#pragma once

#include <string>

#include "debugging/walkthrough.hpp"
#include "report/terminal.hpp"

namespace cugrade::report {

/// `command` is what shows this test again; an option is added to it for the next step.
std::string for_terminal(const debugging::Walkthrough& walk, const std::string& command, TerminalStyle style);

}  // namespace cugrade::report
