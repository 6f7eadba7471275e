#pragma once

// An assignment in the making: its folders, and its programs before any check is chosen.

#include <optional>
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
  /// A run to try if none of the cases works.
  std::optional<CaseDraft> guess;
  /// Whether it opens files of the starter.
  bool reads_data = false;
  /// If there is one, no other printed line is compared.
  std::string only_line;
};

struct Draft {
  /// Where the sources and flags come from, such as "Makefile".
  std::string origin;
  FileSet starter;
  FileSet reference;
  std::string readme;
  std::vector<ProgramDraft> programs;
  std::vector<std::string> documents;
  bool forgives_leaks = false;
};

/// Builds and runs nothing of the homework but its Makefile's dry run, or CMake's configuration.
Draft draft_of(const Homework& homework, Doubts& doubts);

}  // namespace cugrade::authoring
