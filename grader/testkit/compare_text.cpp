#include "testkit/compare_text.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <vector>

#include "feedback/wrong_results.hpp"
#include "support/text.hpp"
#include "support/tokens.hpp"
#include "testkit/shown_comparison.hpp"
#include "testkit/times.hpp"

namespace cugrade::testkit {
namespace {

bool tokens_agree(const Token& found, const Token& expected, const TextRules& rules) {
  if (found.text == expected.text) return true;
  if (!found.number || !expected.number) return false;
  const double allowed = rules.absolute_tolerance + rules.relative_tolerance * std::abs(*expected.number);
  // A double cannot tell such large integers apart.
  if (allowed == 0 && std::abs(*expected.number) >= 0x1p53) return false;
  return std::abs(*found.number - *expected.number) <= allowed;
}

/// Takes tokens off both lines, up to and with the first that differ. True if none does.
bool take_until_difference(std::string_view& found, std::string_view& expected, const TextRules& rules) {
  const bool has_marks = expected.find(time_mark) != std::string_view::npos;
  while (true) {
    if (has_marks && take_marked_time(found, expected)) continue;
    const Token one = take_token(found), other = take_token(expected);
    if (!tokens_agree(one, other, rules)) return false;
    if (one.text.empty()) return true;
  }
}

bool lines_agree(std::string_view found, std::string_view expected, const TextRules& rules) {
  return found == expected || take_until_difference(found, expected, rules);
}

bool comes_before(std::string_view left, std::string_view right) {
  while (true) {
    const Token one = take_token(left), other = take_token(right);
    if (one.number != other.number) return one.number < other.number;
    if (!one.number && (one.text != other.text || one.text.empty())) return one.text < other.text;
  }
}

struct Line {
  std::string_view text;
  std::size_t number = 0;
};

std::vector<Line> compared_lines(std::string_view text, const TextRules& rules) {
  std::vector<Line> lines;
  std::size_t number = 0;
  for (const std::string_view line : lines_of(without_byte_order_mark(text))) {
    ++number;
    const auto is_in_line = [&](const std::string& words) {
      return lowercase(line).find(lowercase(words)) != std::string::npos;
    };
    if (trimmed(line).empty()) continue;
    const auto begins_line = [&](const std::string& words) {
      return lowercase(trimmed(line)).starts_with(lowercase(words));
    };
    if (!rules.only_lines.empty() && std::ranges::none_of(rules.only_lines, begins_line)) continue;
    if (std::ranges::none_of(rules.skip_lines, is_in_line)) lines.push_back({line, number});
  }
  if (rules.any_order) std::ranges::stable_sort(lines, comes_before, &Line::text);
  return lines;
}

/// A student may print times of their own, but no second try at a line that is expected.
void drop_unexpected_timing(std::vector<Line>& found, const std::vector<Line>& expected) {
  std::optional<std::set<std::string>> wordings;
  std::erase_if(found, [&](const Line& line) {
    if (!looks_like_timing(line.text)) return false;
    if (!wordings) {
      wordings.emplace();
      for (const Line& other : expected) {
        const std::string wording = wording_of(other.text);
        if (!wording.empty() || looks_like_timing(other.text)) wordings->insert(wording);
      }
    }
    return !wordings->contains(wording_of(line.text));
  });
}

/// For sorted lines. Times must not decide the order, so the lines that hold them go last, and are sorted
/// again by all else.
void sort_times_aside(std::vector<Line>& found, std::vector<Line>& expected, const TextRules& rules) {
  const auto is_plain = [](const Line& line) { return line.text.find(time_mark) == std::string_view::npos; };
  const std::span<Line> timed(std::stable_partition(expected.begin(), expected.end(), is_plain),
                              expected.end());
  if (timed.empty()) return;
  std::map<std::string, std::string_view> models;
  for (const Line& line : timed) models.emplace(wording_of(line.text), line.text);
  std::vector<Line> plain;
  std::vector<std::pair<std::string, Line>> others;
  for (const Line& line : found) {
    const auto next = expected.begin() + std::ssize(plain);
    if (plain.size() + timed.size() < expected.size() && lines_agree(line.text, next->text, rules)) {
      plain.push_back(line);
    } else {
      others.emplace_back(marked_like(line.text, models[wording_of(line.text)]), line);
    }
  }
  std::ranges::stable_sort(others, comes_before, &std::pair<std::string, Line>::first);
  found = std::move(plain);
  for (const auto& [marked, line] : others) found.push_back(line);
}

/// Each line that was found stands at the index of the one that it is compared with.
struct PairedLines {
  PairedLines(std::string_view found_text, std::string_view expected_text, const TextRules& rules)
      : found(compared_lines(found_text, rules)), expected(compared_lines(expected_text, rules)) {
    if (rules.skip_timing) drop_unexpected_timing(found, expected);
    if (rules.any_order) sort_times_aside(found, expected, rules);
  }

  std::vector<Line> found;
  std::vector<Line> expected;
};

/// A long line is shown from shortly before its first difference, where `rest` begins.
std::string shown_part(std::string_view line, std::string_view rest) {
  const std::size_t reached = line.size() - rest.size(), start = reached > 80 ? reached - 60 : 0;
  return (start > 0 ? "..." : "") + printable(shortened(line.substr(start), 100));
}

std::optional<feedback::TestFinding> compare_bytes(std::string_view found, std::string_view expected,
                                                   const std::string& name) {
  if (found == expected) return std::nullopt;
  const auto at = std::ranges::mismatch(found, expected).in1 - found.begin();
  return feedback::wrong_bytes(name, at, found.size(), expected.size());
}

}  // namespace

bool has_compared_lines(std::string_view text, const TextRules& rules) {
  return std::ranges::any_of(compared_lines(text, rules), [](const Line& line) {
    return line.text.find(time_mark) == std::string_view::npos || !wording_of(line.text).empty() ||
           number_after("", line.text);
  });
}

std::optional<feedback::TestFinding> compare_text(std::string_view found, std::string_view expected,
                                                  const TextRules& rules, const std::string& name) {
  if (found == expected || expected.find('\0') != std::string_view::npos)
    return compare_bytes(found, expected, name);
  const PairedLines paired(found, expected, rules);
  const std::vector<Line>&ours = paired.expected, &theirs = paired.found;
  const std::size_t common = std::min(ours.size(), theirs.size());
  std::size_t first = common, wrong = 0;
  for (std::size_t i = 0; i < common; ++i) {
    if (!lines_agree(theirs[i].text, ours[i].text, rules) && wrong++ == 0) first = i;
  }
  if (wrong == 0 && ours.size() == theirs.size()) return std::nullopt;

  const auto text_at = [&](const std::vector<Line>& lines) {
    return first < lines.size() ? lines[first].text : "";
  };
  std::string_view found_rest = text_at(theirs), expected_rest = text_at(ours);
  take_until_difference(found_rest, expected_rest, rules);
  return feedback::wrong_lines({name, wrong == 0 ? 0 : theirs[first].number, wrong, theirs.size(),
                                ours.size(), shown_part(text_at(theirs), found_rest),
                                shown_part(text_at(ours), expected_rest)});
}

ShownComparison shown_text(const std::string& found, const std::string& expected, const TextRules& rules,
                           const std::string& name) {
  ShownComparison shown{found, expected, true, !compare_text(found, expected, rules, name), name};
  if (shown.agrees || expected.find('\0') != std::string::npos) return shown;
  const PairedLines paired(found, expected, rules);
  const auto mark_as_wrong = [](std::string& marks, const std::vector<Line>& lines, std::size_t i) {
    if (i >= lines.size()) return;
    marks.resize(std::max(marks.size(), lines[i].number), mark::right);
    marks[lines[i].number - 1] = mark::wrong;
  };
  const auto [common, all] = std::minmax({paired.found.size(), paired.expected.size()});
  for (std::size_t i = 0; i < all; ++i) {
    if (i < common && lines_agree(paired.found[i].text, paired.expected[i].text, rules)) continue;
    mark_as_wrong(shown.marks, paired.found, i);
    mark_as_wrong(shown.expected_marks, paired.expected, i);
  }
  return shown;
}

std::optional<double> number_after(std::string_view label, std::string_view text) {
  const std::string wanted = lowercase(label), lowered = lowercase(text);
  for (std::string_view line : lines_of(lowered)) {
    const std::size_t at = line.find(wanted);
    if (at == std::string_view::npos) continue;
    line.remove_prefix(at + wanted.size());
    for (Token token = take_token(line); !token.text.empty(); token = take_token(line)) {
      if (token.is_value()) return token.number.value_or(std::numeric_limits<double>::quiet_NaN());
    }
  }
  return std::nullopt;
}

std::string excerpt_of(std::string_view text) {
  constexpr std::size_t most_lines = 8;
  const std::vector<std::string_view> lines = lines_of(text.substr(0, 4096));
  std::string excerpt;
  for (std::size_t i = 0; i < std::min(lines.size(), most_lines); ++i) {
    excerpt += printable(shortened(lines[i], 160)) + '\n';
  }
  return lines.size() > most_lines ? excerpt + "...\n" : excerpt;
}

}  // namespace cugrade::testkit
