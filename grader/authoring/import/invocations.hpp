#pragma once

// How staff start a program: its arguments and its input.

#include <optional>
#include <string>
#include <vector>

#include "authoring/import/commands.hpp"
#include "authoring/import/own_data.hpp"

namespace cugrade::authoring {

struct CaseDraft {
  std::string for_each;
  std::vector<std::string> arguments;
  /// The starter's file that it reads as standard input.
  std::string input;
  /// The first match of `for_each`.
  std::string first;
  /// Whether an argument is our own choice.
  bool is_guessed = false;
  bool is_large = false;
  ArrayDrafts arrays;

  bool operator==(const CaseDraft&) const = default;
};

/// The ways in which the commands run a program. Runs over data/0, data/1 and so on become one with
/// `for_each`, and `$n` becomes a small number. With none, it is one run with no arguments.
std::vector<CaseDraft> cases_for(const std::string& program, const std::vector<ShellCommand>& commands,
                                 const FileSet& starter, const std::string& code);

/// A run with a small number for each `n = atoi(argv[1])` of the code.
std::optional<CaseDraft> case_by_the_code(const std::string& code);

/// The run with its first large number made small.
std::optional<CaseDraft> with_a_smaller_size(CaseDraft draft);

}  // namespace cugrade::authoring
