#pragma once

#include <string>
#include <string_view>

#include "support/files.hpp"

namespace cugrade::submission {

/// Where a cell's `%%` line starts, if only blank lines, comments and Colab's form fields stand above it.
/// Otherwise npos.
std::size_t start_of_magic(std::string_view cell);

/// Whether any text, be it Python or a note, has code for a GPU in it.
bool holds_gpu_code(std::string_view text);

/// The files that running a notebook from top to bottom would write. A `%%cuda` cell, which names no
/// file, becomes `cell-N.cu`. Any other cell with code for a GPU becomes `cell-N.py`, and what a cell
/// overwrites becomes `before-cell-N.txt`. Those two are never graded, but staff may be asked about them.
/// `name` is for messages. Throws RejectSubmission.
FileSet files_in_notebook(std::string_view json, const std::string& name);

}  // namespace cugrade::submission
