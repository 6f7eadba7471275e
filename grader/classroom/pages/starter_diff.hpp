#pragma once

#include <vector>

#include "report/html.hpp"
#include "support/files.hpp"

namespace cugrade::classroom {

/// For each of `answers`, the lines that the student added to their files and took out of them. A file that
/// `starter` lacks is new. One run of git compares them all, so give it many.
std::vector<report::Html> changes_from(const FileSet& starter, const std::vector<FileSet>& answers);

}  // namespace cugrade::classroom
