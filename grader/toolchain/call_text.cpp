#include "toolchain/call_text.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "support/text.hpp"
#include "toolchain/c_declarations.hpp"

namespace cugrade::toolchain {
namespace {

using Expression = std::span<const std::string_view>;

/// The whole line, and those that its last statement runs on to.
std::string statement_at(std::string_view source, int line) {
  constexpr std::size_t most_lines = 8;
  const std::vector<std::string_view> lines = lines_of(source);
  std::string text;
  for (std::size_t i = line - 1; i < lines.size() && i + 1 < line + most_lines; ++i) {
    text.append(lines[i].substr(0, lines[i].find("//"))) += ' ';
    if (std::ranges::count(text, '(') <= std::ranges::count(text, ')')) break;
  }
  return text;
}

/// `rest` follows a call's opening bracket.
std::vector<Expression> arguments_in(Expression rest) {
  std::vector<Expression> arguments;
  int depth = 0;
  for (std::size_t i = 0, start = 0; i < rest.size() && depth >= 0; ++i) {
    depth += rest[i] == "(" ? 1 : rest[i] == ")" ? -1 : 0;
    if (depth >= 0 && (depth > 0 || rest[i] != ",")) continue;
    arguments.push_back(rest.subspan(start, i - start));
    start = i + 1;
  }
  return arguments;
}

/// Without its casts, a leading `&` if one is expected, and a closing `.data()`.
std::string variable_in(Expression argument, bool is_address) {
  std::string text;
  for (const std::string_view token : argument) text += token;
  for (const std::string_view end_of_cast : {"*)", "*>("}) {
    if (const std::size_t at = text.rfind(end_of_cast); at != text.npos)
      text.erase(0, at + end_of_cast.size());
  }
  for (const char* accessor : {".data()", ".get()"}) text = replaced(text, accessor, "");
  std::erase_if(text, [](char mark) { return mark == '(' || mark == ')'; });
  if (is_address && text.starts_with('&')) text.erase(0, 1);
  const bool is_a_variable = std::ranges::all_of(replaced(text, "->", "."), [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_.[]").find(letter) != std::string_view::npos;
  });
  const bool is_a_call = argument.size() > 1 && argument[1] == "(" && argument[0] != "(";
  return is_a_variable && !is_a_call ? text : "";
}

/// Whether the expression has a sizeof or a type's size, or names a variable that was set with a sizeof.
bool is_in_bytes(Expression size, std::string_view source) {
  const auto is_set_with_sizeof = [&](std::string_view name) {
    return std::ranges::any_of(lines_of(source), [&](std::string_view line) {
      const std::size_t at = line.find(std::string(name) + " = ");
      const bool is_whole_name = at != line.npos && (at == 0 || line[at - 1] == ' ');
      return is_whole_name && line.find("sizeof", at) < line.find_first_of(",;", at);
    });
  };
  return std::ranges::any_of(size, [&](std::string_view token) {
    return token == "sizeof" || token == "4" || token == "8" || is_set_with_sizeof(token);
  });
}

}  // namespace

CallOperands operands_at(std::string_view source, int line) {
  if (line < 1) return {};
  const std::string statement = statement_at(source, line);
  const std::vector<std::string_view> tokens = c_tokens(statement);
  CallOperands operands;
  int allocations = 0, transfers = 0;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const std::string_view name = tokens[i];
    if (!name.starts_with("cuda") || tokens[i + 1] != "(") continue;
    const std::vector<Expression> arguments = arguments_in(std::span(tokens).subspan(i + 2));
    const auto variable = [&](std::size_t index, bool is_address = false) {
      return index < arguments.size() ? variable_in(arguments[index], is_address) : "";
    };
    if (name.starts_with("cudaMalloc") || name == "cudaHostAlloc") {
      operands.allocated = allocations++ == 0 ? variable(0, true) : "";
    } else if (name.starts_with("cudaMemcpy") || name.starts_with("cudaMemset")) {
      const bool is_plain =
          name == "cudaMemcpy" || name == "cudaMemcpyAsync" || name.find("Symbol") != name.npos;
      const bool is_pitched = name == "cudaMemcpy2D" || name == "cudaMemcpy2DAsync";
      operands.counts_bytes = !is_pitched && arguments.size() > 2 && is_in_bytes(arguments[2], source);
      operands.destination = transfers == 0 ? variable(0) : "";
      operands.source = transfers++ == 0 && (is_plain || is_pitched) ? variable(is_plain ? 1 : 2) : "";
    }
  }
  return operands;
}

}  // namespace cugrade::toolchain
