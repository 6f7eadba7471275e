#include "support/tokens.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <string>

#include "support/text.hpp"

namespace cugrade {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) { return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'); }

void skip_spaces_and_colours(std::string_view& line) {
  while (true) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
    if (!line.starts_with("\x1b[")) return;
    line.remove_prefix(std::min(line.find_first_not_of("0123456789;", 2), line.size() - 1) + 1);
  }
}

bool starts_number(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('.')) text.remove_prefix(1);
  return !text.empty() && is_digit(text.front());
}

}  // namespace

bool Token::is_value() const {
  return number || (text.size() == 3 && (lowercase(text) == "inf" || lowercase(text) == "nan"));
}

bool Token::is_word() const {
  return !text.empty() && (is_letter(text.front()) || static_cast<unsigned char>(text.front()) >= 0x80);
}

Token take_token(std::string_view& line) {
  skip_spaces_and_colours(line);
  if (line.empty()) return {line};
  Token token;
  std::size_t length = 1;
  if (starts_number(line)) {
    double value = 0;
    const auto parsed = std::from_chars(line.begin() + (line[0] == '+' ? 1 : 0), line.end(), value);
    length = parsed.ptr - line.begin();
    if (parsed.ec == std::errc()) token.number = value;
  } else if (is_letter(line[0])) {
    length = std::ranges::find_if_not(line, is_letter) - line.begin();
  } else if (line[0] == '.' || line[0] == '-') {
    length = std::min(line.find_first_not_of(line[0]), line.size());
  }
  token.text = line.substr(0, length);
  line.remove_prefix(length);
  return token;
}

std::vector<Token> words_and_numbers(std::string_view line) {
  std::vector<Token> tokens;
  for (Token token = take_token(line); !token.text.empty(); token = take_token(line)) {
    const bool touches_a_word =
        !tokens.empty() && tokens.back().is_word() && tokens.back().text.end() == token.text.begin();
    if (touches_a_word && (token.is_word() || std::ranges::all_of(token.text, is_digit))) {
      tokens.back().text = {tokens.back().text.begin(), token.text.end()};
    } else if (token.number || token.is_word()) {
      tokens.push_back(token);
    }
  }
  return tokens;
}

std::optional<double> units_per_second(std::string_view word) {
  static const std::map<std::string, double, std::less<>> prefixes = {
      {"", 1},         {"m", 1e3},      {"milli", 1e3}, {"mili", 1e3}, {"u", 1e6},
      {"\u00b5", 1e6}, {"\u03bc", 1e6}, {"micro", 1e6}, {"n", 1e9},    {"nano", 1e9}};
  const std::string lowered = lowercase(word);
  for (const std::string_view ending : {"seconds", "second", "secs", "sec", "s"}) {
    if (!lowered.ends_with(ending)) continue;
    const auto prefix = prefixes.find(std::string_view(lowered).substr(0, lowered.size() - ending.size()));
    if (prefix != prefixes.end()) return prefix->second;
  }
  return std::nullopt;
}

}  // namespace cugrade
