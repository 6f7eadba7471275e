#pragma once

// An assignment in the making: its folders, and its programs before any check is chosen.

#include <string>
#include <vector>

#include "authoring/import/homework.hpp"
#include "authoring/import/invocations.hpp"

namespace cugrade::authoring {

struct ProgramDraft {
  std::string name;
  std::vector<std::string> files;
  std::vector<std::string> supplied;
  std::vector<std::string> flags;
  std::vector<CaseDraft> cases;
  /// Whether its cases need a card.
  bool is_large = false;
  std::vector<std::string> only_lines;
};

struct Draft {
  /// Where the sources and flags come from, such as "the Makefile".
  std::string origin;
  FileSet starter;
  FileSet reference;
  std::string readme;
  std::vector<ProgramDraft> programs;
  std::vector<std::string> documents;
};

/// Builds and runs nothing of the homework but its Makefile's dry run, or CMake's configuration.
Draft draft_of(const Homework& homework, Doubts& doubts);

}  // namespace cugrade::authoring
