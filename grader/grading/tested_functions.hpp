#pragma once

#include <string_view>

#include "rubric/assignment.hpp"
#include "toolchain/compile.hpp"

namespace cugrade::grading {

/// Whether the text has this word before an opening bracket.
bool holds_call(std::string_view text, std::string_view name);

/// A static or inline function may get no code of its own. If a test calls such a one, this builds the answer
/// again with it.
void keep_tested_functions(const Assignment& assignment, const FileSet& answer,
                           toolchain::CompileRequest request, const toolchain::Cache& cache,
                           toolchain::Build& build);

}  // namespace cugrade::grading
