#pragma once

// What the `uses` check says.

#include <span>
#include <string>

#include "score/finding.hpp"
#include "score/technique.hpp"

namespace cugrade::feedback {

/// None of the choices ran. `copy` is the program's first copy, if the technique is one of copying.
Finding technique_missing(std::span<const Technique> choices, const SourceLine& copy);
/// It ran at `where`, and the results are the same without it.
Finding technique_idle(Technique technique, const SourceLine& where);
/// Pinned memory or overlap, for a token part of the work.
Finding technique_slight(Technique technique, const SourceLine& where);
Finding technique_forbidden(Technique technique, const SourceLine& where);

std::string techniques_used(std::span<const Technique> techniques);
constexpr const char* techniques_unknown =
    "The run was not recorded to its end, so it is not known what it uses.";
constexpr const char* techniques_need_a_whole_run =
    "The program stopped early or launched no kernel, so it could not show what it uses.";

}  // namespace cugrade::feedback
