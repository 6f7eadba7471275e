#pragma once

#include <string>
#include <vector>

#include "authoring/import/commands.hpp"

namespace cugrade::authoring {

struct CaseDraft {
  std::string for_each;
  std::vector<std::string> arguments;
  /// The starter's file that it reads as standard input.
  std::string input;
  /// The first match of `for_each`.
  std::string first;

  bool operator==(const CaseDraft&) const = default;
};

/// The ways in which the commands run a program. Runs over data/0, data/1 and so on become one with
/// `for_each`. With none, it is one run with no arguments.
std::vector<CaseDraft> cases_for(const std::string& program, const std::vector<ShellCommand>& commands,
                                 const FileSet& starter);

}  // namespace cugrade::authoring
