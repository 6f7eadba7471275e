#pragma once

#include <vector>

#include "checks/check.hpp"
#include "rubric/case_files.hpp"

namespace cugrade::authoring {

/// A course of this one assignment, with only what the public tests need. Files get in by being named from
/// something public, so a new kind of secret stays out by default.
FileSet public_course(const Assignment& assignment, const checks::Settings& settings);

}  // namespace cugrade::authoring
