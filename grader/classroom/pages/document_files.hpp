#pragma once

// A browser goes by a file's ending, and would run the scripts of a student's HTML or SVG that staff open. So
// only formats that run nothing keep their ending. Any other file gains ".txt", and HTML and SVG are read
// through a page of ours that frames them in a sandbox.

#include "classroom/pages/derived_files.hpp"
#include "classroom/pages/dossier.hpp"

namespace cugrade::classroom {

/// Writes every version of the student's documents below documents/, and fills in `document_links`. Returns
/// the section that lists them on the student's page for staff.
report::Html write_documents(Dossier& dossier, const Classroom& classroom, DerivedFiles& derived);

}  // namespace cugrade::classroom
