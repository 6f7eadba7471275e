#pragma once

// Comparing what people type: names, headings and logins.

#include <string>
#include <string_view>

namespace cugrade {

bool is_utf8(std::string_view text);

/// With no-break spaces made plain, and zero-width spaces and text-direction marks removed.
std::string without_invisible_letters(std::string_view text);

/// Trimmed, in lower case and without accents. Empty unless `text` is UTF-8.
std::string folded(std::string_view text);

/// The letters and digits of the folded text: "O'Neil-Díaz, Ana" gives "oneildiazana".
std::string letters_of(std::string_view text);

/// The folded text as a harmless file name: "Jane Doe (4711)" gives "jane-doe-4711".
std::string slug_of(std::string_view text);

}  // namespace cugrade
