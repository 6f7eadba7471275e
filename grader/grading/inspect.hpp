#pragma once

// Every finding for a program that belongs to no assignment.

#include <cstdint>
#include <string>
#include <vector>

#include "checks/check.hpp"
#include "grading/loose_program.hpp"

namespace cugrade::grading {

struct Inspection {
  /// Each cause, and then what follows from it.
  std::vector<Finding> findings;
  std::vector<Timer> timers;
  /// What was not looked at, and why. Empty if nothing was left out.
  std::string note;
};

struct InspectionOptions {
  SmallRun run;
  /// Warp instructions for the run under the checkers.
  std::uint64_t instruction_budget = 0;
};

/// Gives the program the files that its arguments name, and `more_files`. It runs many times, each in a fresh
/// folder.
SmallRun run_with_files(std::vector<std::string> arguments, const std::vector<std::string>& more_files);

/// Runs on the emulator, whatever card the settings name.
Inspection inspect(const LooseProgram& program, const InspectionOptions& options,
                   const checks::Settings& settings);

}  // namespace cugrade::grading
