#pragma once

// What is said of a build, beyond the compiler's own errors.

#include <span>
#include <string>
#include <string_view>

#include "sandbox/outcome.hpp"
#include "score/finding.hpp"

namespace cugrade::feedback {

Finding missing_function(const std::string& source, const std::string& wanted,
                         std::span<const std::string_view> defined);
Finding compiler_over_limit(const std::string& source, const sandbox::Outcome& outcome);
Finding forbidden_library(std::string_view library);
/// The numbers are compute capabilities, major times ten plus minor.
Finding card_too_old(const std::string& card, int has, int needed);

}  // namespace cugrade::feedback
