#pragma once

#include <CLI/CLI.hpp>

#include <functional>
#include <string>
#include <vector>

namespace cugrade::cli {

constexpr int exit_done = 0;
/// `--min-score` was missed, or a check of the course or the machine found a fault.
constexpr int exit_fault_found = 1;
constexpr int exit_wrong_call = 2;
constexpr int exit_grader_failed = 3;

/// Does a command's work, once its arguments are parsed, and returns the exit status.
using Action = std::function<int()>;

/// What follows `--`, untouched, for a command that runs a program.
const std::vector<std::string>& program_arguments(const CLI::App& command);

/// `--visibility`, which `handout` passes on to `gradescope`.
void declare_visibility(CLI::App& command, std::string& visibility);

// Each declares its arguments on its own subcommand.
Action class_command(CLI::App& command);
Action doctor_command(CLI::App& command);
Action export_command(CLI::App& command);
Action grade_command(CLI::App& command);
Action gradescope_command(CLI::App& command);
Action handout_command(CLI::App& command);
Action import_command(CLI::App& command);
Action inspect_command(CLI::App& command);
Action list_command(CLI::App& command);
Action new_command(CLI::App& command);
Action profile_command(CLI::App& command);
Action run_command(CLI::App& command);
Action test_command(CLI::App& command);
Action trace_command(CLI::App& command);
Action validate_command(CLI::App& command);
Action watch_command(CLI::App& command);

}  // namespace cugrade::cli
