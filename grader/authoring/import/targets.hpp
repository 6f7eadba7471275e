#pragma once

// The programs that a homework builds. Paths are relative to it, and may lead out of it.

#include <string>
#include <vector>

#include "authoring/import/commands.hpp"
#include "toolchain/flags.hpp"

namespace cugrade::authoring {

struct Target {
  /// That of the executable.
  std::string name;
  std::vector<std::string> sources;
  /// Libraries that it names by their path, and that the commands do not build.
  std::vector<std::string> binaries;
  toolchain::Flags flags;
};

/// Follows objects and libraries from the compiler's commands to the links. Other commands are passed over.
std::vector<Target> targets_of(const std::vector<ShellCommand>& commands, const FileSet& files);

/// With no commands to go by: a program for each source that has a `main`.
std::vector<Target> targets_by_guess(const FileSet& files);

}  // namespace cugrade::authoring
