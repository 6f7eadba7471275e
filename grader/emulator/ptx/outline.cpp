#include "emulator/ptx/outline.hpp"

#include <algorithm>
#include <bit>
#include <sstream>

#include "support/ptx_notes.hpp"

namespace cugrade::emulator {
namespace {

constexpr std::uint64_t largest_variable = std::uint64_t{1} << 40;

void read_reference(Lexer& lexer, Variable& variable, std::size_t size, unsigned shift) {
  Variable::Reference reference{.offset = variable.initial_bytes.size(), .size = size, .shift = shift};
  reference.symbol = lexer.expect(Lexer::Kind::word, "a name");
  if (reference.symbol == "generic" && lexer.accept("(")) {
    reference.symbol = lexer.expect(Lexer::Kind::word, "a name");
    lexer.expect(")");
  }
  if (lexer.accept("+") || lexer.peek() == "-") reference.addend = read_literal(lexer).bits;
  variable.references.push_back(reference);
}

void read_initial_element(Lexer& lexer, Variable& variable, Type type) {
  const std::size_t size = type.bits / 8;
  std::uint64_t bits = 0;
  if (lexer.kind() == Lexer::Kind::word) {
    read_reference(lexer, variable, size, 0);
  } else if (bits = read_literal(lexer).as(type); lexer.accept("(")) {
    read_reference(lexer, variable, size, std::countr_zero(bits) % 64);
    lexer.expect(")");
  }
  variable.initial_bytes.append(reinterpret_cast<const char*>(&bits), size);
}

void read_initial_value(Lexer& lexer, Variable& variable, Type type) {
  std::size_t depth = 0;
  do {
    while (lexer.accept("{")) ++depth;
    if (lexer.peek() != "}") read_initial_element(lexer, variable, type);
    while (depth > 0 && lexer.accept("}")) --depth;
  } while (depth > 0 && lexer.accept(","));
  if (depth > 0) lexer.expect("}");
  if (variable.size == 0) variable.size = variable.initial_bytes.size();
  if (variable.initial_bytes.size() > variable.size) lexer.fail("too many initial values");
}

Space read_space(Lexer& lexer, Variable& variable) {
  const std::string_view name = lexer.expect(Lexer::Kind::directive, "a declaration");
  if (name == ".global") return Space::global;
  if (name == ".const") return Space::constant;
  if (name == ".shared") return Space::shared;
  if (name == ".local") return Space::local;
  if (name == ".reg" || name == ".tex") {
    variable.is_opaque = true;
  } else if (name != ".param") {
    lexer.fail("unknown directive " + std::string(name));
  }
  return Space::parameter;
}

/// Reads the directives between the state space and the name, and returns the element type.
Type read_qualifiers(Lexer& lexer, Variable& variable) {
  Type type;
  std::size_t elements = 1;
  bool describes_pointee = false;
  while (lexer.kind() == Lexer::Kind::directive) {
    const std::string_view name = lexer.next();
    if (name == ".align") {
      const std::uint64_t alignment = lexer.count(1 << 16);
      if (!std::has_single_bit(alignment)) lexer.fail("an alignment must be a power of two");
      if (!describes_pointee) variable.alignment = alignment;
    } else if (name == ".attribute") {
      while (!lexer.accept(")")) variable.is_managed |= lexer.next() == ".managed";
    } else if (name == ".v2" || name == ".v4") {
      elements = name[2] - '0';
    } else if (name == ".ptr") {
      describes_pointee = true;
    } else if (type_named(name).bits >= 8) {
      type = type_named(name);
    } else if (!describes_pointee) {
      variable.is_opaque = true;
    }
  }
  if (type.bits == 0 && !variable.is_opaque) lexer.fail("a declaration has no type");
  variable.size = type.bits / 8 * elements;
  variable.alignment = std::max(variable.alignment, variable.size);
  return type;
}

std::vector<Variable> read_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    parameters.push_back(read_variable(lexer));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

void read_function(Lexer& lexer, Outline& outline, bool is_private) {
  FunctionText function{.is_kernel = lexer.next() == ".entry", .is_private = is_private};
  if (!function.is_kernel) function.results = read_parameters(lexer);
  function.name = lexer.expect(Lexer::Kind::word, "a function's name");
  function.parameters = read_parameters(lexer);
  while (lexer.kind() == Lexer::Kind::directive) {
    const std::string_view name = lexer.next();
    if (name == ".pragma") lexer.skip_statement();
    std::uint64_t product = 1;
    while (lexer.kind() == Lexer::Kind::number) {
      product = std::min<std::uint64_t>(product * lexer.count(1U << 31), 1024);
      lexer.accept(",");
    }
    if (name == ".maxntid" || name == ".reqntid") function.max_threads = product;
    function.has_clusters |= name == ".explicitcluster" || name == ".reqnctapercluster";
  }
  function.has_body = !lexer.accept(";");
  if (function.has_body) function.body = lexer.skip_braces();

  const auto known = outline.functions.find(function.name);
  function.number = known == outline.functions.end() ? outline.functions.size() : known->second.number;
  if (known == outline.functions.end() || function.has_body) outline.functions[function.name] = function;
}

/// nvcc escapes quotes and backslashes, and writes bytes outside ASCII in octal.
std::string unquoted(std::string_view text) {
  std::string result;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] != '\\') {
      result += text[i];
    } else if (text[i + 1] >= '0' && text[i + 1] <= '3' && i + 4 < text.size()) {
      result += static_cast<char>((text[i + 1] - '0') * 64 + (text[i + 2] - '0') * 8 + (text[i + 3] - '0'));
      i += 3;
    } else {
      result += text[++i];
    }
  }
  return result;
}

void read_file_name(Lexer& lexer, Outline& outline) {
  const std::uint64_t number = lexer.count(1U << 31);
  std::string name = unquoted(lexer.expect(Lexer::Kind::string, "a file's name"));
  lexer.skip_line();
  if (name.starts_with(function_note)) {
    std::uint32_t registers = 0, stack_bytes = 0;
    std::istringstream(name.substr(function_note.size())) >> name >> registers >> stack_bytes;
    if (const auto found = outline.functions.find(name); found != outline.functions.end()) {
      found->second.registers = std::min(registers, 255U);
      found->second.stack_bytes = stack_bytes;
    }
  } else if (!name.starts_with(card_note)) {
    outline.files[number] = std::move(name);
  }
}

void read_header(Lexer& lexer, Outline& outline) {
  lexer.expect(".version");
  lexer.expect(Lexer::Kind::number, "a version");
  lexer.expect(".target");
  for (const char c : lexer.expect(Lexer::Kind::word, "a target").substr(0, 12)) {
    if (c >= '0' && c <= '9') outline.architecture = outline.architecture % 1000 * 10 + (c - '0');
  }
  while (lexer.accept(",")) lexer.next();
  lexer.expect(".address_size");
  lexer.expect("64");
}

}  // namespace

Variable read_variable(Lexer& lexer) {
  Variable variable;
  variable.space = read_space(lexer, variable);
  const Type type = read_qualifiers(lexer, variable);
  variable.name = lexer.expect(Lexer::Kind::word, "a name");
  while (lexer.accept("[")) {
    const std::uint64_t limit = largest_variable / std::max<std::size_t>(variable.size, 1);
    variable.size *= lexer.peek() == "]" ? 0 : lexer.count(limit);
    lexer.expect("]");
  }
  if (!lexer.accept("=")) return variable;
  if (variable.is_opaque) {
    lexer.skip_braces();
  } else {
    read_initial_value(lexer, variable, type);
  }
  return variable;
}

Outline read_outline(std::string_view ptx) {
  Outline outline;
  Lexer lexer(ptx, ptx);
  read_header(lexer, outline);
  while (lexer.kind() != Lexer::Kind::end) {
    const bool is_extern = lexer.accept(".extern");
    bool is_private = !is_extern;
    while (lexer.accept(".visible") || lexer.accept(".weak") || lexer.accept(".common")) is_private = false;
    if (lexer.peek() == ".entry" || lexer.peek() == ".func") {
      read_function(lexer, outline, is_private);
    } else if (lexer.accept(".file")) {
      read_file_name(lexer, outline);
    } else if (lexer.accept(".section")) {
      lexer.next();
      lexer.skip_braces();
    } else if (lexer.accept(".pragma") || lexer.accept(".alias")) {
      lexer.skip_statement();
    } else {
      outline.variables.push_back(read_variable(lexer));
      outline.variables.back().is_extern = is_extern;
      outline.variables.back().is_private = is_private;
      lexer.expect(";");
    }
  }
  return outline;
}

}  // namespace cugrade::emulator
