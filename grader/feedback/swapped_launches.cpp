#include "feedback/swapped_launches.hpp"

#include <fmt/core.h>

#include <regex>

#include "feedback/causes.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

enum class Size : std::uint8_t { unknown, of_a_block, of_the_grid };

/// "block" alone is a block's shape as often as a number of blocks.
Size size_named_by(std::string_view argument) {
  static const std::regex of_a_block("^(num|n)?threads?|tpb|blocks?(dim|size|shape)|dimblock");
  static const std::regex of_the_grid("grid|blocks$|blocksper|(num|n)block|blockcount|bpg");
  const std::string name = replaced(lowercase(argument), "_", "");
  if (name.find_first_of("/*") != std::string::npos) return Size::unknown;
  if (std::regex_search(name, of_a_block)) return Size::of_a_block;
  return std::regex_search(name, of_the_grid) ? Size::of_the_grid : Size::unknown;
}

/// As in `(n + threads - 1) / threads`.
bool counts_blocks_of(const std::string& block, const std::string& expression) {
  const std::string tight = replaced(expression, " ", "");
  return tight.starts_with('(') && tight.find('+') != std::string::npos && tight.ends_with(")/" + block);
}

bool are_swapped(const std::string& first, const std::string& second) {
  const Size of_first = size_named_by(first), of_second = size_named_by(second);
  if (of_first == Size::of_the_grid || of_second == Size::of_a_block) return false;
  if (of_first == Size::of_a_block && of_second == Size::of_the_grid) return true;
  const bool is_a_usual_block = of_first == Size::of_a_block || lowercase(first) == "block" ||
                                first == "128" || first == "256" || first == "512" || first == "1024";
  return is_a_usual_block && (of_second == Size::of_the_grid || counts_blocks_of(first, second));
}

/// Of the text after `<<<`. Commas within brackets separate nothing.
std::vector<std::string> launch_arguments_in(std::string_view code) {
  constexpr std::size_t longest = 300;
  code = code.substr(0, longest);
  std::vector<std::string> arguments(1);
  int depth = 0;
  for (const char letter : code.substr(0, code.find(">>>"))) {
    depth += letter == '(' || letter == '{' ? 1 : letter == ')' || letter == '}' ? -1 : 0;
    if (letter == ',' && depth == 0) {
      arguments.emplace_back();
    } else {
      arguments.back() += letter == '\n' ? ' ' : letter;
    }
  }
  for (std::string& argument : arguments) argument = std::string(trimmed(argument));
  return arguments;
}

}  // namespace

bool may_follow_a_swapped_launch(const Finding& finding) {
  const Stage stage = stage_of(finding.kind);
  return !finding.advisory && stage >= Stage::refused_call && stage <= Stage::wrong_result;
}

std::vector<Finding> swapped_launches_in(const FileSet& sources) {
  constexpr std::size_t most_findings = 5;
  std::vector<Finding> findings;
  for (const auto& [file, text] : sources) {
    int number = 0;
    for (const std::string_view line : lines_of(text)) {
      ++number;
      const std::size_t at = line.substr(0, line.find("//")).find("<<<");
      if (at == std::string_view::npos || findings.size() == most_findings) continue;
      const std::vector<std::string> sizes =
          launch_arguments_in(std::string_view(text).substr(line.data() - text.data() + at + 3));
      if (sizes.size() < 2 || !are_swapped(sizes[0], sizes[1])) continue;
      findings.push_back({.kind = FindingKind::compiler_warning,
                          .where = {file, number},
                          .message = "this launch seems to have its two sizes swapped",
                          .hint = printable(fmt::format(
                              "The number of blocks comes first, and then the threads of each: <<<{}, {}>>>.",
                              sizes[1], sizes[0])),
                          .advisory = true});
    }
  }
  return findings;
}

}  // namespace cugrade::feedback
