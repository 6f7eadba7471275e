#pragma once

#include "score/finding.hpp"
#include "support/files.hpp"

namespace cugrade::feedback {

/// Gives a compile error the advice for its kind, if it is a common one, and the text of its line. A missing
/// semicolon is moved to the line that lacks it.
void add_hint(Finding& error, const FileSet& files);

/// Whether mending `earlier` also mends `later`, as one #include does for many names.
bool follows_from(const Finding& later, const Finding& earlier);

}  // namespace cugrade::feedback
