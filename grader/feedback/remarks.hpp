#pragma once

// Findings about a submission's text. They cost no points.

#include <string>

#include "score/finding.hpp"

namespace cugrade::feedback {

Finding unchanged_starter();
Finding line_directive(const SourceLine& where);
/// `text` is the compiler's, and safe to show.
Finding compiler_warning(const SourceLine& where, const std::string& text);
/// Whether it is a warning that nearly always means a wrong result.
bool is_a_grave_warning(const Finding& finding);

}  // namespace cugrade::feedback
