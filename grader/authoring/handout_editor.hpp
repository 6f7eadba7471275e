#pragma once

#include "rubric/assignment.hpp"

namespace cugrade::authoring {

/// What makes a handout work in an editor, on Windows and on a Mac: VS Code's tasks, `.clangd`,
/// `.gitattributes` and a dev container.
FileSet editor_files(const Assignment& assignment);

}  // namespace cugrade::authoring
