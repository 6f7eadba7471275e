#pragma once

// The shell commands that staff build and run their programs with. They are read, never run.

#include <string>
#include <string_view>
#include <vector>

#include "authoring/import/homework.hpp"

namespace cugrade::authoring {

struct ShellCommand {
  /// Relative to the homework, as is every path that leads into it.
  Path folder;
  std::vector<std::string> words;
  /// The file after `<`.
  std::string input;
};

/// Follows `cd`, and make's lines about the directory. Variables are left as they are written.
std::vector<ShellCommand> commands_in(std::string_view script, const Path& folder = ".");

struct BuildCommands {
  /// Such as "Makefile"; empty if there is no build that could be read.
  std::string origin;
  std::vector<ShellCommand> commands;
  /// As from CMake's configure_file.
  FileSet generated_headers;
};

/// From make's dry run or from CMake's configuration, in the sandbox and on a copy.
BuildCommands commands_of_the_build(const Homework& homework, Doubts& doubts);

/// Every line of the homework's scripts and its README.
std::vector<ShellCommand> commands_of_scripts(const FileSet& files);

}  // namespace cugrade::authoring
