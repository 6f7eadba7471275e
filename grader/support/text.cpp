#include "support/text.hpp"

#include <cxxabi.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <numeric>

namespace cugrade {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    std::string_view line = text.substr(0, end);
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string without_spaces(std::string_view text) {
  std::string rest(text);
  std::erase_if(rest, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return rest;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::string lowercase(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lowered;
}

std::string printable(std::string_view text) {
  constexpr utf8proc_category_t unprintable[] = {UTF8PROC_CATEGORY_CC, UTF8PROC_CATEGORY_CN,
                                                 UTF8PROC_CATEGORY_ZL, UTF8PROC_CATEGORY_ZP};
  std::string safe;
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &letter);
    if (length > 0 && (std::ranges::count(unprintable, utf8proc_category(letter)) == 0 || letter == '\n' ||
                       letter == '\t')) {
      safe += text.substr(0, length);
    } else {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      length = 1;
    }
    text.remove_prefix(length);
  }
  return safe;
}

std::string shortened(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  const auto continues_a_letter = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (limit > 0 && continues_a_letter(text[limit])) --limit;
  return std::string(text.substr(0, limit)) + "...";
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  const std::string source = lowercase(from), target = lowercase(to);
  std::vector<std::size_t> row(target.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : source) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == target[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  const auto best = std::min_element(candidates.begin(), candidates.end(), [&](auto left, auto right) {
    return edit_distance(word, left) < edit_distance(word, right);
  });
  return best == candidates.end() ? std::string_view() : *best;
}

std::string replaced(std::string text, std::string_view wanted, std::string_view replacement) {
  for (std::size_t place = text.find(wanted); place != std::string::npos;
       place = text.find(wanted, place + replacement.size())) {
    text.replace(place, wanted.size(), replacement);
  }
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> items, std::size_t most) {
  const std::string first = fmt::format("{}", fmt::join(items.first(std::min(items.size(), most)), ", "));
  return items.size() > most ? fmt::format("{} and {} more", first, items.size() - most) : first;
}

// The demangler also takes bare type codes, and would turn a function named `f` into "float".
std::string demangled(const std::string& symbol) {
  return symbol.starts_with("_Z") ? demangled_type(symbol) : symbol;
}

std::string demangled_type(const std::string& code) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(code.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : code;
}

std::string shell_quoted(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

std::string shell_word(std::string_view text) {
  const bool is_plain = std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("._-/,+=:@%").find(letter) != std::string_view::npos;
  });
  return is_plain && !text.empty() ? std::string(text) : shell_quoted(text);
}

std::string filled_in(std::string_view pattern, const std::map<std::string, std::string>& values) {
  std::string text;
  while (!pattern.empty()) {
    const std::size_t end = pattern.starts_with('@') ? pattern.find('@', 1) : std::string_view::npos;
    const auto value =
        end == std::string_view::npos ? values.end() : values.find(std::string(pattern.substr(1, end - 1)));
    text += value == values.end() ? pattern.substr(0, 1) : value->second;
    pattern.remove_prefix(value == values.end() ? 1 : end + 1);
  }
  return text;
}

}  // namespace cugrade
