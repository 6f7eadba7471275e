#pragma once

#include <string>
#include <vector>

#include "classroom/gradebook/standing.hpp"
#include "classroom/intake/handed_documents.hpp"
#include "report/html.hpp"

namespace cugrade::classroom {

/// What the staff's pages say of one student. It is small, so that a whole class's fit in memory.
struct Dossier {
  const Standing* standing = nullptr;
  bool has_score = false;
  /// One of each kind, with the first cause first.
  std::vector<Finding> causes;
  /// Sentences on what needs a look.
  std::vector<std::string> concerns;
  std::vector<HandedDocument> documents;
  /// For each of `documents`, where to open its newest file, below the class folder; else empty.
  std::vector<Path> document_links;

  const Student& student() const { return *standing->handin->student; }
};

/// `score` is null if the work has none.
Dossier dossier_of(const Standing& standing, const Score* score, std::vector<HandedDocument> documents);

/// By section, so that an assistant's students follow each other, and then by id.
std::vector<const Standing*> in_desk_order(const std::vector<Standing>& standings);

/// The student's page for staff, below the class folder.
Path staff_page_of(const Student& student);

/// `root` leads from the page to the class folder, and ends in a slash unless it is empty.
report::Html link_to(const Path& file, std::string_view root, const report::Html& label);

/// One of `report::page`'s documents, which run no script, with ours as the only one that it may run.
std::string with_script(std::string page, std::string_view script);

report::Html state_badge(State state);

/// "2027-02-03 21:05", "late" where only that is known, or nothing.
std::string time_of(const Timing& timing, const Classroom& classroom);

}  // namespace cugrade::classroom
