#pragma once

// A program that belongs to no assignment: the user names its files.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/estimate.hpp"
#include "toolchain/compile.hpp"

namespace cugrade::grading {

/// The memory of the emulated card.
constexpr std::uint64_t loose_program_device_mb = 16 << 10;
/// In warp instructions.
constexpr std::uint64_t loose_program_budget = 10'000'000'000;

struct LooseProgram {
  /// The sources and the headers that they include, under the names that findings use.
  FileSet files;
  toolchain::Build build;
};

/// Compiles the files at `paths` together. `request` gives all but the files. A path that is not a readable
/// source file is an InputError.
LooseProgram build_loose_program(const std::vector<std::string>& paths, toolchain::CompileRequest request);

/// The user is at the keyboard, so nothing but the machine bounds the program.
Limits limits_for_own_program();

struct LooseRunOptions {
  std::vector<std::string> arguments;
  std::optional<toolchain::Card> card;
  std::uint64_t seed = 0;
  /// Warp instructions; 0 for no bound.
  std::uint64_t instruction_budget = 0;
  /// Only with no card.
  std::optional<protocol::EstimatePlan> estimating;
};

struct LooseRun {
  /// As a shell gives it. Empty if the program was not run to its own end.
  std::optional<int> exit_status;
  /// Refused calls, faults, and why it was stopped.
  std::vector<Finding> findings;
  std::string note;
  std::optional<protocol::Estimate> estimate;
};

/// Runs the program with our input and output, in the present folder unless that holds a course or a class.
LooseRun run_loose_program(const LooseProgram& program, const LooseRunOptions& options);

}  // namespace cugrade::grading
