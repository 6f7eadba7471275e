#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "score/finding.hpp"
#include "submission/documents.hpp"
#include "submission/includes.hpp"
#include "submission/leftovers.hpp"
#include "support/files.hpp"

namespace cugrade::submission {

struct Source {
  /// A folder, a source file, a zip or tar, a notebook, a git repository or a git URL.
  std::string location;
  /// A git revision. If empty, a working folder is taken as it is on disk, and a URL or bare repository at
  /// HEAD.
  std::string revision;
  /// For a repository: take the last commit, by first parents, that is dated at or before this Unix time.
  std::optional<std::int64_t> before;
  /// Also read what is not graded.
  bool with_leftovers = false;
  /// For a source file: whether it may include the other sources beside it. In a class's download those can
  /// be other students' work.
  bool may_include_neighbours = false;
  WantedDocuments documents;
  /// For several programs: a wanted file that cannot be had does not stop the others from being taken.
  bool may_lack_files = false;
};

/// A student's files at one moment.
struct Snapshot {
  /// The wanted files under their wanted names, and the student's own files that those include.
  /// Source code is in UTF-8, with LF line ends and no byte-order mark.
  FileSet files;
  /// The path in the submission of each file whose name there differs, for annotations.
  std::map<std::string, std::string> original_paths;
  /// Empty unless the files are exactly those of a commit.
  std::string commit;
  /// If the location is a repository: the date that its commit claims, even if the files on disk differ.
  std::optional<std::int64_t> committed_at;
  std::string digest;
  /// Of kind `submission`. Advisory ones say what was assumed; any other means that there is nothing to
  /// grade or, if there are `files`, that the starter's text stands in for the one that it names.
  std::vector<Finding> findings;
  /// Empty unless the source asked for them.
  Leftovers leftovers;
  /// They are found even where there is nothing to grade.
  Documents documents;

  bool usable() const;
  /// Whether no wanted file is lacking.
  bool is_whole() const;
};

/// Runs nothing of the student's. What is wrong with the submission is a finding. A location that does not
/// exist is an InputError; a failed download or disk is a GraderError. Given the `starter`, an edited copy of
/// a file (in a subfolder, or a notebook's cell) is preferred to an untouched one.
Snapshot take_snapshot(const Source& source, const std::vector<std::string>& wanted_files,
                       const FileSet& starter = {}, const IncludeRules& includes = {});

/// Whether the student changed nothing but white space in the starter's files.
bool is_untouched(const Snapshot& snapshot, const FileSet& starter);

}  // namespace cugrade::submission
