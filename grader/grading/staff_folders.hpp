#pragma once

// Staff try a student's program where they happen to stand, which is often in the course or a class folder.

#include "support/files.hpp"

namespace cugrade::grading {

/// Whether the path lies in a class folder, or among a course's references or tests.
bool is_for_staff_only(const Path& path);

/// Whether a program that may use this folder would reach such a path. Of a very large tree, only the first
/// 5,000 folders are searched, nearest first.
bool holds_staff_files(const Path& folder);

}  // namespace cugrade::grading
