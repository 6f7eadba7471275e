#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace cugrade {

/// A piece of what a program printed: a number, a run of ASCII letters, or one other byte.
struct Token {
  /// A view into the line. Empty at the line's end.
  std::string_view text;
  std::optional<double> number;

  /// A number, or the `inf` or `nan` that stands in place of one.
  bool is_value() const;
  bool is_word() const;
};

/// Takes the next token off a line. Spaces and colour codes are no tokens, and a row of dots or dashes is no
/// part of the number after it.
Token take_token(std::string_view& line);

/// The numbers and whole words of a line, with no punctuation. `h2d` and `µs` are words here.
std::vector<Token> words_and_numbers(std::string_view line);

/// 1000 for "ms" or "Milliseconds". Empty if the word is no unit of time.
std::optional<double> units_per_second(std::string_view word);

}  // namespace cugrade
