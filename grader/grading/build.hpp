#pragma once

#include "checks/check.hpp"
#include "submission/snapshot.hpp"
#include "toolchain/compile.hpp"

namespace cugrade::grading {

/// The files that the assignment supplies, from its starter.
FileSet supplied_files(const Assignment& assignment);

/// How the rubric's flags make the compiler look for a student's own headers.
submission::IncludeRules include_rules_of(const Assignment& assignment);

submission::Snapshot snapshot_for(const Assignment& assignment, submission::Source source);

/// The files that a student hands in and those that they include, from the starter's or the reference's
/// folder.
FileSet answer_files(const Assignment& assignment, const Path& folder);

/// Compiles an answer to one program with the supplied files, under the rubric's rules. One that uses a
/// forbidden library does not succeed.
toolchain::Build build_answer(const Assignment& assignment, const FileSet& answer,
                              const checks::Settings& settings);

/// Says that the card is too old for this build.
Finding too_new_for(const toolchain::Card& card, const toolchain::Build& build);

/// Empty if the course holds no reference. One that does not compile is an InputError.
std::optional<Path> build_reference(const Assignment& assignment, const checks::Settings& settings);

}  // namespace cugrade::grading
