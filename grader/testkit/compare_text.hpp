#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "feedback/test_finding.hpp"
#include "rubric/tests_spec.hpp"

namespace cugrade::testkit {

/// Whether `rules` leave anything in the text to compare, but for bare times.
bool has_compared_lines(std::string_view text, const TextRules& rules);

/// Empty if the texts agree; otherwise shows the first expected and found lines that do not. Text that holds
/// a zero byte must be equal. `expected` may hold the marks of times.hpp. `name` is "the output" or a file's.
std::optional<feedback::TestFinding> compare_text(std::string_view found, std::string_view expected,
                                                  const TextRules& rules, const std::string& name);

/// The first number after `label` on a line, in any letter case.
std::optional<double> number_after(std::string_view label, std::string_view text);

/// The start of what a program printed, safe and short enough to show.
std::string excerpt_of(std::string_view text);

}  // namespace cugrade::testkit
