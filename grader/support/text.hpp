#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cugrade {

/// The lines of `text` without their LF or CRLF. A final newline adds no empty line.
std::vector<std::string_view> lines_of(std::string_view text);

std::string_view trimmed(std::string_view text);

std::string without_spaces(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);

/// Lowers ASCII letters only, so the result does not depend on the locale.
std::string lowercase(std::string_view text);

/// Valid UTF-8 with no control character but newline and tab; anything else is spelt `\xNN`.
std::string printable(std::string_view text);

/// At most `limit` bytes of `text`, with "..." where it was cut.
std::string shortened(std::string_view text, std::size_t limit);

/// How many single-letter edits turn one into the other, letter case aside.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// The candidate most like `word`; empty only if there are no candidates.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

/// `text` with `replacement` in place of each `wanted`, which must not be empty.
std::string replaced(std::string text, std::string_view wanted, std::string_view replacement);

/// "1 thread", "2 threads".
std::string counted(std::size_t count, std::string_view noun);

/// "a, b", or "a, b and 3 more" if there are more than `most`.
std::string listed(std::span<const std::string> items, std::size_t most);

/// The symbol as C++ spells it, or itself if it is not mangled.
std::string demangled(const std::string& symbol);
/// The same for `typeid(...).name()`.
std::string demangled_type(const std::string& code);

/// One word of a shell command, whatever `text` holds.
std::string shell_quoted(std::string_view text);
/// The same for a person to read: in quotes only if it needs them.
std::string shell_word(std::string_view text);

/// `pattern` with each `@NAME@` that `values` knows replaced. A value is never searched for more names.
std::string filled_in(std::string_view pattern, const std::map<std::string, std::string>& values);

}  // namespace cugrade
