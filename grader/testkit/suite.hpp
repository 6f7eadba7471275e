#pragma once

#include <string>
#include <vector>

#include "rubric/assignment.hpp"
#include "toolchain/cache.hpp"

namespace cugrade::testkit {

/// A GoogleTest case or a whole-program case.
struct Test {
  /// "Suite.Name", or the case's name.
  std::string name;
  bool hidden = false;
  /// The compiled test file, if this is not a case.
  Path library;
  /// Points into the assignment.
  const ProgramCase* program_case = nullptr;
};

/// Whether a GoogleTest filter selects this name.
bool passes_filter(const std::string& name, const std::string& filter);

/// Every GoogleTest case. Test files are compiled on first use, and cached.
std::vector<Test> compiled_tests(const Assignment& assignment, const toolchain::Cache& cache);

/// The selection's own cases and the GoogleTest cases that pass its filter, public ones first. Throws an
/// InputError if a test file does not compile or a pattern selects nothing.
std::vector<Test> select_tests(const Assignment& assignment, const TestSelection& selection,
                               const toolchain::Cache& cache);

/// Like that, where the filter also chooses among the cases of every `tests` check.
std::vector<Test> select_among_all_tests(const Assignment& assignment, const std::string& filter,
                                         const toolchain::Cache& cache);

Path test_host();

}  // namespace cugrade::testkit
