#include "support/include_lines.hpp"

#include <set>

#include "support/source_names.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

/// Removes it from the front of `line`. Empty if none is there.
std::string_view take_word(std::string_view& line) {
  constexpr std::string_view letters = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  line = trimmed(line);
  const std::string_view word = line.substr(0, line.find_first_not_of(letters));
  line.remove_prefix(word.size());
  return word;
}

IncludedName name_at_the_start_of(std::string_view rest) {
  rest = trimmed(rest);
  const bool is_quoted = rest.starts_with('"');
  if (!is_quoted && !rest.starts_with('<')) return {};
  rest.remove_prefix(1);
  return {rest.substr(0, rest.find(is_quoted ? '"' : '>')), is_quoted};
}

}  // namespace

IncludeLines include_lines_of(std::string_view code) {
  // Each with the macro that it is the value of, if any.
  std::vector<std::pair<std::string_view, IncludedName>> names;
  std::set<std::string_view> included_macros;
  for (std::string_view line : lines_of(code)) {
    line = trimmed(line);
    if (!line.starts_with('#')) continue;
    line.remove_prefix(1);
    const std::string_view directive = take_word(line), macro = take_word(line);
    if (directive == "include" && !macro.empty()) {
      included_macros.insert(macro);
    } else if (directive == "include" || (directive == "define" && !macro.empty())) {
      names.emplace_back(macro, name_at_the_start_of(line));
    }
  }
  IncludeLines found;
  std::set<std::string_view> unknown_macros = included_macros;
  for (const auto& [macro, name] : names) {
    if (name.spelling.empty()) continue;
    unknown_macros.erase(macro);
    if (macro.empty() || included_macros.contains(macro) || is_header(name.spelling))
      found.names.push_back(name);
  }
  found.has_unknown_name = !unknown_macros.empty();
  return found;
}

}  // namespace cugrade
