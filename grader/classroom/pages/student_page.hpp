#pragma once

// What a student may read beside their score. The page for staff shows all of it too, and never the reverse.

#include "classroom/pages/dossier.hpp"
#include "report/html_report.hpp"

namespace cugrade::classroom {

/// The score with the points that count, and with advice on documents. It keeps its details for staff.
Score as_it_stands(Score score, const Dossier& dossier);

/// Adds the steps from the score to the grade before the notice, and staff's comments at their lines.
void add_staffs_words(report::PageExtras& extras, const Dossier& dossier, const Classroom& classroom,
                      const Assignment& assignment, const FileSet& sources);

/// Of the score as it stands.
std::string feedback_page(const Score& score, const Dossier& dossier, const Classroom& classroom,
                          const Assignment& assignment, const FileSet& sources);

}  // namespace cugrade::classroom
