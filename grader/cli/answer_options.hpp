#pragma once

#include <string>

#include "cli/shared_options.hpp"
#include "report/gcc_format.hpp"
#include "submission/snapshot.hpp"

namespace cugrade::cli {

/// For the commands that work on one answer to one assignment.
struct AnswerOptions : SharedOptions {
  std::string assignment;
  submission::Source source;
  bool public_only = false;
  bool own_code = false;

  /// Fills in what was left out: the folder, and what a handout implies, which is the course, the assignment,
  /// the public tests, and that its files are one's own. An InputError if there is still no assignment.
  void complete();

  /// Refuses other people's code on a machine with no sandbox.
  checks::Settings settings_for(const Assignment& loaded, const submission::Snapshot& snapshot) const;

  report::EditorFiles editor_files(const Assignment& loaded, const submission::Snapshot& snapshot) const;
};

}  // namespace cugrade::cli
