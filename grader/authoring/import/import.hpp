#pragma once

#include <string>

#include "authoring/import/homework.hpp"
#include "authoring/new_assignment.hpp"
#include "checks/check.hpp"

namespace cugrade::authoring {

struct Imported {
  Parts parts;
  /// Where the sources and flags come from; empty if they are a guess.
  std::string origin;
  Doubts doubts;
};

/// Drafts an assignment, grades the solution and the starter by every check that could suit it, and keeps
/// those that tell the two apart. It writes only in temporary folders.
Imported import_homework(const Homework& homework, const std::string& name, checks::Settings settings);

}  // namespace cugrade::authoring
