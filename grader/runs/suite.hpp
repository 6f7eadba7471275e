#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rubric/assignment.hpp"

namespace cugrade::runs {

/// A GoogleTest case or a whole-program case.
struct Test {
  /// "Suite.Name", or the case's name.
  std::string name;
  bool hidden = false;
  /// The compiled test file, if this is not a case.
  Path library;
  /// Points into the assignment.
  const ProgramCase* program_case = nullptr;
  /// The check that holds the case, since two may each have one of this name.
  std::string owner;
};

/// Whether a GoogleTest filter selects this name.
bool passes_filter(const std::string& name, const std::string& filter);

/// The selection's own cases and the `compiled` ones that pass its filter, public ones first. Throws an
/// InputError if a pattern selects nothing.
std::vector<Test> select_tests(const Assignment& assignment, const TestSelection& selection,
                               const std::function<std::vector<Test>()>& compiled);

/// Like that, where the filter also chooses among the cases of every `tests` check.
std::vector<Test> select_among_all_tests(const Assignment& assignment, const std::string& filter,
                                         std::vector<Test> all);

}  // namespace cugrade::runs
