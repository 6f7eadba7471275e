#pragma once

// Written work that staff read and nothing grades, such as a report. It is no part of a snapshot's digest.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "score/finding.hpp"
#include "support/files.hpp"

namespace cugrade::submission {

class Contents;

struct WantedDocuments {
  std::vector<std::string> names;
  /// A file that is the same as its namesake here is the course's template, and not the student's work.
  Path starter_folder;
};

/// What a submission holds for one wanted name.
struct Document {
  /// By their paths in the submission. Where several could be meant, all are here.
  FileSet files;
  /// Why a file of that name was not kept, as sentences.
  std::vector<std::string> not_kept;

  std::vector<std::string> paths() const;
};

/// By wanted name. Those that are missing have no entry.
using Documents = std::map<std::string, Document>;

Documents documents_in(Contents& contents, const WantedDocuments& wanted);

/// What to tell the student, if the document is missing or its files are only a guess at it.
std::optional<Finding> advice_on_document(const std::string& name, const Document& document);

}  // namespace cugrade::submission
