#pragma once

#include <string>

#include "classroom/pages/dossier.hpp"
#include "report/html_report.hpp"

namespace cugrade::classroom {

struct Neighbours {
  const Student* previous = nullptr;
  const Student* next = nullptr;
};

struct StaffSections {
  report::Html documents;
  report::Html change_from_starter;
};

/// What staff see around a student's score: the way to the next student, what needs a look, the `sections`, a
/// command that replays the grade, and a form for comments on `files`.
report::PageExtras staff_extras(const Dossier& dossier, Neighbours neighbours, const Classroom& classroom,
                                const StaffSections& sections, const FileSet& files);

/// `score` is null for a student who has none.
std::string staff_page(const Score* score, const Assignment& assignment, const FileSet& sources,
                       const report::PageExtras& extras);

}  // namespace cugrade::classroom
