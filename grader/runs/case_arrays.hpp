#pragma once

// The `uploads` and `downloads` of a whole-program case.

#include <optional>
#include <string>
#include <vector>

#include "feedback/test_finding.hpp"
#include "protocol/invocation.hpp"
#include "rubric/tests_spec.hpp"
#include "testkit/numbers.hpp"
#include "testkit/shown_comparison.hpp"

namespace cugrade::runs {

/// With no content yet.
protocol::ProgramArray program_array_for(const CaseArray& array, protocol::ProgramArray::Use use);

std::string random_content(const CaseArray& array, testkit::Random& random);

/// Empty unless the text holds the array's numbers and nothing else.
std::optional<std::string> content_from_text(const CaseArray& array, std::string_view text);
std::string content_as_text(const CaseArray& array, std::string_view content);

/// `found` has the content of each of the input's arrays, and `expected` that of each download. With `shown`,
/// each comparison is added to it.
std::optional<feedback::TestFinding> compare_downloads(const ProgramCase& program_case,
                                                       const protocol::ProgramInput& input,
                                                       const std::vector<std::string>& found,
                                                       const std::vector<std::string>& expected,
                                                       std::vector<testkit::ShownComparison>* shown);

}  // namespace cugrade::runs
