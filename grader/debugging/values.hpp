#pragma once

// A test's inputs, expected values and results, as grids and maps.

#include <string>
#include <vector>

#include "debugging/walkthrough.hpp"
#include "runs/transcript.hpp"

namespace cugrade::debugging {

/// In as few digits as tell it from every other number of its type.
std::string exact_number(const protocol::Type& type, const void* bytes);
/// "1.5", or "(1, 2)" for a wider access. Empty unless the type is named like `half` or `bfloat16`.
std::string halves_in(std::string_view type, const void* bytes, std::size_t size);

/// "scale(in, out, n = 5)", or "./program 3 in.txt". `names` are those of a call's arguments.
std::string spelling_of(const runs::Exchange& exchange, const std::vector<std::string>& names);

/// Of a large array, the grids show the part around its first wrong element.
std::vector<Grid> grids_of(const runs::Exchange& exchange, const std::vector<std::string>& names);

/// Whether one of those grids has the whole of this text.
bool shows_all_of(std::string_view text, const runs::Exchange& exchange);

/// One for each array that is wrong.
std::vector<WrongMap> maps_of(const runs::Exchange& exchange, const std::vector<std::string>& names);

}  // namespace cugrade::debugging
