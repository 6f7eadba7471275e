#pragma once

#include <string>

#include "sandbox/outcome.hpp"
#include "toolchain/architecture.hpp"
#include "toolchain/compile.hpp"

namespace cugrade::toolchain {

enum class Stage {
  host,
  device,
  /// The device code for a card that needs another architecture than the emulator.
  card_alone,
  link
};

/// A step of the build did not succeed; its messages are the outcome's output.
struct StepFailed {
  sandbox::Outcome outcome;
  Stage stage = Stage::host;
};

/// Everything besides the files that decides what a build yields.
std::string recipe_of(const CompileRequest& request);

struct BuiltLibrary {
  /// Of submission.so.
  std::string bytes;
  /// What the compilers printed.
  std::string log;
  /// What StudentNames reads.
  FileSet names;
};

/// Builds in the sandbox. Throws StepFailed, whose messages hold no warnings.
BuiltLibrary build_library(const CompileRequest& request, const Targets& targets, const Cache& cache);

/// The object file of the request's one source, likewise.
std::string build_object(const CompileRequest& request, const Targets& targets, const Cache& cache);

}  // namespace cugrade::toolchain
