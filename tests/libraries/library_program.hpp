#pragma once

#include <gmock/gmock.h>

#include <string>

#include "grading/loose_program.hpp"
#include "runs/worker.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::libraries {

inline Path tests_folder() { return Path(CUGRADE_SOURCE_DIR) / "tests/libraries"; }

inline bool toolkit_has(const std::string& header) {
  return exists(toolchain::toolkit().include_folder / header);
}

/// One of those in programs/, built as a student's is.
inline grading::LooseProgram built(const std::string& name, const std::optional<toolchain::Card>& card = {}) {
  grading::LooseProgram program = grading::build_loose_program(
      {tests_folder() / "programs" / (name + ".cpp")}, {.card = card, .author = sandbox::Author::user});
  for (const Finding& error : program.build.findings) ADD_FAILURE() << error.message;
  return program;
}

inline runs::Execution run_of(const grading::LooseProgram& program, const std::string& argument,
                              const protocol::Experiment& experiment,
                              const std::optional<toolchain::Card>& card = {}) {
  return runs::run_program(
      program.build.library, {{argument}},
      {.card = card, .experiment = experiment, .limits = {.seconds = 120}, .author = sandbox::Author::user});
}

}  // namespace cugrade::libraries
