#include "checks/printed_numbers.hpp"

#include <map>

#include "support/text.hpp"
#include "support/tokens.hpp"

namespace cugrade::checks {
namespace {

// A longer line is a dump of data, and its tail holds no label worth the work.
constexpr std::size_t longest_label_prefix = 240;

// "3 ms", "3 milli seconds" or "time (ms): 3"; but not the "s" of "GB/s: 3".
std::optional<double> unit_near(const std::vector<Token>& tokens, std::size_t number) {
  if (number + 1 < tokens.size()) {
    const std::string next(tokens[number + 1].text);
    if (const auto unit = units_per_second(next)) return unit;
    if (number + 2 < tokens.size()) {
      if (const auto unit = units_per_second(next + std::string(tokens[number + 2].text))) return unit;
    }
  }
  if (number < 2 || tokens[number - 2].number) return std::nullopt;
  const std::string_view before = tokens[number - 1].text;
  return *(before.data() - 1) == '/' ? std::nullopt : units_per_second(before);
}

std::string label_before(const std::vector<Token>& tokens, std::size_t number) {
  std::size_t first = number;
  while (first > 0 && !tokens[first - 1].number) --first;
  if (first > 0 && first < number && units_per_second(tokens[first].text)) ++first;
  if (first == number) return "";
  std::string label(tokens[first].text.begin(), tokens[number].text.begin());
  label.erase(label.find_last_not_of(" \t:=,") + 1);
  return label;
}

}  // namespace

std::vector<PrintedNumber> numbers_in(std::string_view output) {
  std::vector<PrintedNumber> numbers;
  std::map<std::string, std::size_t> seen;
  const auto lines = lines_of(output);
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const std::vector<Token> tokens = words_and_numbers(lines[line]);
    std::string words;
    for (std::size_t i = 0; i < tokens.size() && words.size() < longest_label_prefix; ++i) {
      if (const auto value = tokens[i].number) {
        numbers.push_back({*value, line, label_before(tokens, i), words,
                           words + std::to_string(seen[words]++), unit_near(tokens, i)});
      } else {
        words += lowercase(tokens[i].text) + ' ';
      }
    }
  }
  return numbers;
}

std::string words_of(std::string_view text) {
  std::string words;
  for (const Token& token : words_and_numbers(text)) {
    if (!token.number) words += lowercase(token.text) + ' ';
  }
  return words;
}

std::string without_numbers(std::string_view line) {
  std::string masked;
  for (const Token& token : words_and_numbers(line)) {
    const bool is_hexadecimal_tail = token.text.starts_with('x') && masked.ends_with("# ");
    if (!is_hexadecimal_tail) masked += token.number ? "# " : std::string(token.text) + ' ';
  }
  return masked;
}

}  // namespace cugrade::checks
