#pragma once

// The phrases that a test's text and its page share.

#include <string>
#include <string_view>

#include "debugging/walkthrough.hpp"

namespace cugrade::report {

/// "FAILED".
std::string_view headline_of(debugging::Walkthrough::Outcome outcome);

/// "Where out (40 x 70) is wrong, with one mark for 4 x 4 elements".
std::string caption_of(const debugging::WrongMap& map);
/// The matrix's row, or the array's index, at which a row of marks begins.
std::size_t first_index_in(const debugging::WrongMap& map, std::size_t row);
/// What a mark means: "never written".
std::string_view meaning_of(char mark);

/// "line 7", or nothing.
std::string line_label(const SourceLine& where);

/// The test's own words, as a sentence.
std::string account_of(const debugging::Walkthrough& walk);

/// "and 960 more lines", or nothing.
std::string rest_of_the_printing(const debugging::Walkthrough& walk);

constexpr const char* cut_history_note = "There is more. --steps N shows the first N steps.";
constexpr const char* empty_history_note = "No read or write of global or shared memory.";

}  // namespace cugrade::report
