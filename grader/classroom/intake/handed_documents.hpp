#pragma once

// The rubric's documents, as each student or team handed them in. They need not come with the code, and the
// newest of each is the one to read.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "classroom/intake/classroom.hpp"

namespace cugrade::classroom {

struct DocumentVersion {
  /// Its `archive` holds the files, and its one finding says if they are a guess or were not kept.
  const Attempt* stored = nullptr;
  Timing timing;
};

struct HandedDocument {
  std::string name;
  /// Newest first.
  std::vector<DocumentVersion> versions;
  /// For the student, unless it is there.
  std::optional<Finding> advice;
  /// For staff to look at. None of them holds the grade.
  std::vector<std::string> remarks;
};

class DocumentShelf {
 public:
  DocumentShelf(const Classroom& classroom, std::vector<std::string> names);

  /// One for each name; none for a student who handed in nothing at all.
  std::vector<HandedDocument> documents_of(const Handin& handin) const;

 private:
  std::vector<DocumentVersion> versions_of(const std::string& name, const Handin& handin) const;
  std::vector<std::string> remarks_on(const HandedDocument& document, const Handin& handin) const;

  const Classroom& classroom_;
  std::vector<std::string> names_;
  /// By the owner of the work.
  std::map<std::string, std::vector<const Submitter*>> submitters_;
};

}  // namespace cugrade::classroom
