#pragma once

// The files that cases and small runs name. Each is looked for beside the rubric, and then in the starter.

#include "rubric/assignment.hpp"

namespace cugrade {

/// Makes a case for each match of a `for_each`, gives every `file` its whole path, and reads those of small
/// runs. Takes out of `data` what cases expect and what only hidden cases use, and fills in `hidden_data`.
void find_case_files(Assignment& assignment);

/// Null for a kind of check that runs no cases.
const TestSelection* selection_of(const Check& check);

/// Null unless the check has a run of `main` with an input of its own.
const SmallRun* small_run_of(const Check& check);

/// What a case is given and what it expects.
std::vector<Content> contents_of(const ProgramCase& program_case);

}  // namespace cugrade
