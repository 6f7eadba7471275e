#pragma once

// An existing assignment, read into memory and sorted into what students get and what only staff have.

#include <string>
#include <vector>

#include "support/files.hpp"

namespace cugrade::authoring {

/// What an import could not decide, a sentence or two for each matter.
using Doubts = std::vector<std::string>;

struct Homework {
  /// Where the starter lies, which is what `..` in a Makefile starts from.
  Path place;
  FileSet starter;
  /// The sources that the solution changes or adds, under the starter's names.
  FileSet answer;
  /// The solution's other files that the starter lacks, such as its Makefile or a report.
  FileSet staff_only;

  /// The starter with all of the solution laid over it.
  FileSet solved() const;
};

/// With no `solution`, it is looked for in `folder`: as a sub-folder, or as files such as add_solution.cu.
Homework read_homework(const Path& folder, const Path& solution);

/// The files below a folder, without what builds and jobs leave behind.
FileSet files_worth_keeping(const Path& folder);

}  // namespace cugrade::authoring
