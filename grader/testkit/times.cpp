#include "testkit/times.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "support/text.hpp"
#include "support/tokens.hpp"

namespace cugrade::testkit {
namespace {

using Values = std::vector<std::string_view>;

bool is_among(std::string_view word, std::string_view words) {
  return words.find(' ' + lowercase(word) + ' ') != std::string_view::npos;
}

bool take_mark(std::string_view& line) {
  std::string_view rest = line;
  const Token first = take_token(rest);
  if (first.text != "{" || !rest.starts_with(time_mark.substr(1))) return false;
  line = rest.substr(time_mark.size() - 1);
  return true;
}

/// Its text is empty, and the line is as it was, unless the line starts with a value.
std::string_view take_value(std::string_view& line) {
  std::string_view rest = line;
  const Token first = take_token(rest);
  const Token last = first.text == "-" && !rest.starts_with(' ') ? take_token(rest) : first;
  if (!last.is_value()) return {};
  line = rest;
  return {first.text.begin(), last.text.end()};
}

void take_unit(std::string_view& line) {
  std::string_view rest = line;
  const char* start = take_token(rest).text.begin();
  // The micro sign is two tokens.
  for (int tokens = 0; tokens < 3; ++tokens, take_token(rest)) {
    if (!units_per_second({start, rest.begin()})) continue;
    line = rest;
    return;
  }
}

/// The line's values and marks, as views into it.
Values values_in(std::string_view line) {
  Values values;
  while (!line.empty()) {
    if (take_mark(line)) {
      values.emplace_back(line.data() - time_mark.size(), time_mark.size());
    } else if (const std::string_view value = take_value(line); !value.empty()) {
      values.push_back(value);
    } else {
      take_token(line);
    }
  }
  return values;
}

std::string with_marks(std::string_view line, const auto& is_time) {
  const Values values = values_in(line);
  std::string marked;
  const char* copied = line.begin();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_time(i, values[i])) continue;
    marked.append(copied, values[i].begin()).append(time_mark);
    copied = values[i].end();
  }
  return marked.append(copied, line.end());
}

bool starts_with_unit(std::string_view text) {
  const std::vector<Token> words = words_and_numbers(text.substr(0, 24));
  if (words.empty() || !trimmed({text.begin(), words[0].text.begin()}).empty()) return false;
  return units_per_second(words[0].text) || is_among(words[0].text, " gbps gflops tflops ") ||
         std::string_view(words[0].text.end(), text.end()).starts_with("/s");
}

bool is_guessed_time(Guess guess, std::string_view line, std::string_view value) {
  return guess == Guess::every_number || value.find_first_not_of("-0123456789") != std::string_view::npos ||
         starts_with_unit({value.end(), line.end()});
}

/// A run's lines that have values, by their wording.
using LinesByWording = std::map<std::string, std::vector<Values>>;

LinesByWording index_of(std::string_view text) {
  LinesByWording index;
  for (const std::string_view line : lines_of(text)) {
    if (Values values = values_in(line); !values.empty())
      index[wording_of(line)].push_back(std::move(values));
  }
  return index;
}

bool is_time_report(std::string_view line) {
  // No other word is passed over, since it might be a result: "PASSED in 3 ms".
  constexpr std::string_view words_of_reports =
      " time times timing elapsed took taken takes runtime duration wall clock speedup speed up x bandwidth "
      "throughput rate performance effective achieved average mean best total kernel kernels gpu cpu cuda "
      "host "
      "device serial sequential parallel execution run running compute computation copy transfer memcpy "
      "memory "
      "h2d d2h htod dtoh gb mb gib mib gbps gflop gflops tflop tflops the is was in of for on to per ";
  if (line.find(time_mark) == std::string_view::npos || !looks_like_timing(line)) return false;
  const std::string rest = replaced(std::string(line), time_mark, " ");
  return std::ranges::all_of(words_and_numbers(rest), [&](const Token& token) {
    return units_per_second(token.text) || is_among(token.text, words_of_reports);
  });
}

}  // namespace

std::string wording_of(std::string_view line) {
  std::string wording;
  while (!line.empty()) {
    if (take_mark(line) || !take_value(line).empty()) {
      take_unit(line);
    } else if (const Token token = take_token(line); token.is_word()) {
      wording += lowercase(token.text);
    }
  }
  return wording;
}

bool looks_like_timing(std::string_view line) {
  if (line.find_first_not_of("0123456789+-.,e \t") == std::string_view::npos) return false;
  const Values values = values_in(line);
  if (values.empty()) return false;
  const auto has_unit = [&](std::string_view value) { return starts_with_unit({value.end(), line.end()}); };
  if (std::ranges::any_of(values, has_unit)) return true;
  const std::string words = lowercase(replaced(std::string(line), time_mark, " "));
  if (words.find("b/s") != std::string::npos || words.find("flop/s") != std::string::npos) return true;
  std::string_view rest = words;
  for (Token token = take_token(rest); !token.text.empty(); token = take_token(rest)) {
    if (is_among(token.text, " time elapsed speedup ")) return true;
  }
  return false;
}

std::string with_times_marked(std::string_view text, std::span<const std::string> runs, Guess guess) {
  if (text.find('\0') != std::string_view::npos) return std::string(text);
  std::vector<LinesByWording> indices;
  for (const std::string& run : runs) indices.push_back(index_of(run));
  std::map<std::string, std::size_t> seen;
  std::string marked;
  for (const std::string_view line : lines_of(text)) {
    const std::size_t count = values_in(line).size();
    const std::string wording = wording_of(line);
    const std::size_t occurrence = count > 0 ? seen[wording]++ : 0;
    std::vector<const Values*> versions;
    for (LinesByWording& index : indices) {
      const std::vector<Values>& lines = index[wording];
      if (occurrence < lines.size() && lines[occurrence].size() == count)
        versions.push_back(&lines[occurrence]);
    }
    const bool is_guessed = versions.size() < 2 && guess != Guess::nothing && looks_like_timing(line);
    marked += with_marks(line, [&](std::size_t place, std::string_view value) {
      if (is_guessed) return is_guessed_time(guess, line, value);
      return std::ranges::any_of(
          versions, [&](const Values* other) { return (*other)[place] != (*versions[0])[place]; });
    });
    marked += '\n';
  }
  return marked.find(time_mark) == std::string::npos ? std::string(text) : marked;
}

std::string without_time_reports(std::string_view text) {
  if (text.find(time_mark) == std::string_view::npos) return std::string(text);
  std::string rest;
  for (const std::string_view line : lines_of(text)) rest.append(is_time_report(line) ? "" : line) += '\n';
  return rest;
}

std::string marked_like(std::string_view line, std::string_view model) {
  const Values places = values_in(model);
  return with_marks(line, [&](std::size_t place, std::string_view /*value*/) {
    return place < places.size() && places[place] == time_mark;
  });
}

bool take_marked_time(std::string_view& found, std::string_view& expected) {
  std::string_view found_rest = found, expected_rest = expected;
  if (!take_mark(expected_rest) || take_value(found_rest).empty()) return false;
  // A program may choose the unit that suits the time.
  take_unit(found_rest);
  take_unit(expected_rest);
  found = found_rest;
  expected = expected_rest;
  return true;
}

}  // namespace cugrade::testkit
