#pragma once

#include "report/html.hpp"
#include "support/files.hpp"

namespace cugrade::classroom {

/// The lines that the student added to each of `files` and took out of it. A file that `starter` lacks is
/// new.
report::Html change_from(const FileSet& starter, const FileSet& files);

}  // namespace cugrade::classroom
