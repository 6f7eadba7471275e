#pragma once

#include <string>

#include "classroom/pages/dossier.hpp"
#include "report/html_report.hpp"

namespace cugrade::classroom {

struct Neighbours {
  const Student* previous = nullptr;
  const Student* next = nullptr;
};

/// What staff see around a student's score: the way to the next student, what needs a look, the `documents`,
/// the change from the starter, a command that replays the grade, and a form for comments.
report::PageExtras staff_extras(const Dossier& dossier, Neighbours neighbours, const Classroom& classroom,
                                const report::Html& documents, const FileSet& starter,
                                const FileSet& sources);

/// `score` is null for a student who has none.
std::string staff_page(const Score* score, const Assignment& assignment, const FileSet& sources,
                       const report::PageExtras& extras);

}  // namespace cugrade::classroom
