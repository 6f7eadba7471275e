#pragma once

// Gradescope builds an image from the bundle, and students never see it. So it holds the whole assignment.

#include "authoring/handout.hpp"

namespace cugrade::authoring {

/// The two scripts that Gradescope runs, and `course/`.
FileSet gradescope_files(const Assignment& assignment, const GradescopeTerms& terms);

/// What the reference earns with no card, which is the most that Gradescope can give.
double points_without_a_card(const Assignment& assignment, const checks::Settings& settings);

/// This cugrade, as `packaging/make-archive` packs it, under the name at which the bundle looks for it.
FileSet own_archive();

}  // namespace cugrade::authoring
