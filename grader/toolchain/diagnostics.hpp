#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "score/finding.hpp"
#include "support/files.hpp"

namespace cugrade::toolchain {

/// The errors in what nvcc's front ends, GCC, ptxas and the linker printed, as findings at the student's
/// lines, with hints. Errors that follow from an earlier one are left out.
std::vector<Finding> explain_errors(std::string_view log, const FileSet& files);

/// The warnings at lines of these files, as advisory findings: one for a line, and a few for a file.
std::vector<Finding> explain_warnings(std::string_view log, const FileSet& files);

/// The line of the log that blames the machine (a full disk, a killed step); empty if none does.
std::string_view machine_fault_in(std::string_view log);

}  // namespace cugrade::toolchain
