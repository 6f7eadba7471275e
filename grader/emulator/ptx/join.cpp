// An outline already lets a definition stand for its declarations. That leaves two things to do: each file
// numbers its sources from 1, and several can have a private symbol of one name, such as $str.

#include "emulator/ptx/join.hpp"

#include <set>

#include "emulator/ptx/outline.hpp"

namespace cugrade::emulator {
namespace {

using SymbolNames = std::set<std::string_view>;

constexpr std::uint64_t source_numbers_per_file = 1 << 20;

void for_each_symbol(const Outline& outline, const auto& visit) {
  for (const Variable& variable : outline.variables) visit(variable.name, variable.is_private);
  for (const auto& [name, function] : outline.functions) visit(name, function.is_private);
}

/// The text after the header, as the file at `index` of a link must read.
std::string fitted(std::string_view file, std::size_t index, const SymbolNames& clashing) {
  Lexer lexer(file, file);
  while (lexer.next() != ".address_size") continue;
  const char* copied = lexer.next().end();
  std::string result;
  const auto replace = [&](std::string_view token, const std::string& replacement) {
    result.append(copied, token.begin()) += replacement;
    copied = token.end();
  };
  while (lexer.kind() != Lexer::Kind::end) {
    const std::string_view token = lexer.next();
    if (token == ".file" || token == ".loc" || token == "inlined_at") {
      const std::string_view number = lexer.peek();
      replace(number, std::to_string(index * source_numbers_per_file + lexer.count(source_numbers_per_file)));
    } else if (clashing.contains(token)) {
      replace(token, std::string(token) + "$" + std::to_string(index) + "$");
    }
  }
  return result.append(copied, file.end()) + '\n';
}

}  // namespace

std::string joined(std::span<const std::string> files) {
  std::vector<Outline> outlines;
  // The names that are spoken for.
  SymbolNames taken;
  for (const std::string& file : files) {
    for_each_symbol(outlines.emplace_back(read_outline(file)), [&](std::string_view name, bool is_private) {
      if (!is_private) taken.insert(name);
    });
  }
  std::string text = ".version 8.0\n.target sm_" +
                     std::to_string(outlines.empty() ? 0 : outlines.front().architecture) +
                     "\n.address_size 64\n";
  for (std::size_t i = 0; i < files.size(); ++i) {
    SymbolNames clashing;
    for_each_symbol(outlines[i], [&](std::string_view name, bool is_private) {
      if (is_private && !taken.insert(name).second) clashing.insert(name);
    });
    text += fitted(files[i], i, clashing);
  }
  return text;
}

}  // namespace cugrade::emulator
