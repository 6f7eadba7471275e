#pragma once

#include "rubric/assignment.hpp"

namespace cugrade {

Path test_file_of(const Assignment& assignment, bool hidden);

/// A test file and all of the course's that it includes, by normal path. Empty if there is no such file.
FileSet test_sources_of(const Assignment& assignment, bool hidden);

}  // namespace cugrade
