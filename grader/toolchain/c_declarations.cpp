#include "toolchain/c_declarations.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "support/text.hpp"

namespace cugrade::toolchain {
namespace {

using CTokens = std::vector<std::string_view>;
using Form = CType::Form;

// The text is the compiler's work on untrusted code, so nothing in it may grow without bound.
constexpr std::size_t most_fields = 64;
constexpr std::size_t most_declarator_tokens = 64;
constexpr std::uint64_t largest_type = std::uint64_t{1} << 40;

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

std::uint64_t number_in(std::string_view token) {
  std::uint64_t number = 0;
  std::from_chars(token.data(), token.data() + token.size(), number);
  return std::min(number, largest_type);
}

std::uint64_t rounded_up(std::uint64_t size, std::uint64_t step) { return (size + step - 1) / step * step; }

CType number_type(std::string name, std::uint64_t size) {
  return {std::move(name), size, std::max<std::uint64_t>(size, 1)};
}

CType pointer_to(const CType& inner) {
  return {inner.name + "*", 8, 8, Form::pointer, std::make_shared<const CType>(inner)};
}

CType array_of(const CType& inner, std::uint64_t count) {
  const std::uint64_t size = count != 0 && inner.size <= largest_type / count ? inner.size * count : 0;
  return {inner.name, size, inner.alignment, Form::array, std::make_shared<const CType>(inner), count};
}

/// Of `unsigned long long` and its like; empty if no word is such a keyword.
std::optional<CType> keyword_type(const CTokens& words) {
  // The first that is among the words gives the size.
  constexpr std::pair<std::string_view, int> sizes[] = {
      {"void", 0}, {"char", 1},  {"short", 2}, {"double", 8},   {"__int128", 16},
      {"long", 8}, {"float", 4}, {"int", 4},   {"unsigned", 4}, {"signed", 4}};
  std::string name;
  const auto* first = std::end(sizes);
  for (const std::string_view word : words) {
    const auto* row = std::ranges::find(sizes, word, &std::pair<std::string_view, int>::first);
    if (row == std::end(sizes)) continue;
    name.append(name.empty() ? "" : " ").append(word);
    first = std::min(first, row);
  }
  return name.empty() ? std::nullopt : std::optional(number_type(name, first->second));
}

/// The front end defines no type that is built into it, such as float4.
CType vector_type(std::string_view tag) {
  if (tag == "dim3") return vector_type("uint3");
  const std::size_t digit = std::min(tag.find_first_of("1234"), tag.size());
  std::string_view base = tag.substr(tag.starts_with('u') ? 1 : 0);
  base.remove_suffix(tag.size() - digit);
  const std::optional<CType> part = keyword_type({base == "longlong" ? "long" : base});
  if (!part || part->size == 0 || digit == tag.size()) return {demangled(std::string(tag))};
  const std::uint64_t count = tag[digit] - '0', size = count * part->size;
  const std::uint64_t widest_alignment = tag.ends_with("_32a") ? 32 : 16;
  CType type{std::string(tag), size, count == 3 ? part->size : std::min(size, widest_alignment)};
  for (std::uint64_t i = 0; i < count; ++i)
    type.fields.push_back({{'.', "xyzw"[i]}, i * part->size, part->size});
  return type;
}

/// Removes each attribute, and returns the largest alignment that they ask for.
std::uint64_t take_attributes(CTokens& tokens) {
  std::uint64_t alignment = 1;
  CTokens rest;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool has_arguments = i + 1 < tokens.size() && tokens[i + 1] == "(";
    if (!has_arguments || (tokens[i] != "__attribute__" && tokens[i] != "__align__")) {
      rest.push_back(tokens[i]);
      continue;
    }
    int depth = 0;
    do {
      ++i;
      depth += tokens[i] == "(" ? 1 : tokens[i] == ")" ? -1 : 0;
      if (i >= 2 && tokens[i - 2].starts_with("__align"))
        alignment = std::max(alignment, number_in(tokens[i]));
    } while (depth > 0 && i + 1 < tokens.size());
  }
  tokens = std::move(rest);
  return alignment;
}

bool is_qualifier(std::string_view word) {
  return word == "const" || word == "volatile" || word == "__restrict__";
}

/// `*const p[4]` or `(*p)[4]`, with the type that the words before it name.
std::optional<CDeclaration> apply_declarator(CType type, std::span<const std::string_view> tokens) {
  for (; !tokens.empty() && (tokens.front() == "*" || is_qualifier(tokens.front()));
       tokens = tokens.subspan(1)) {
    if (tokens.front() == "*") type = pointer_to(type);
  }
  while (tokens.size() > 2 && tokens.back() == "]") {
    const bool has_length = tokens[tokens.size() - 2] != "[";
    type = array_of(type, has_length ? number_in(tokens[tokens.size() - 2]) : 0);
    tokens = tokens.first(tokens.size() - (has_length ? 3 : 2));
  }
  if (tokens.size() > 2 && tokens.front() == "(" && tokens.back() == ")")
    return apply_declarator(std::move(type), tokens.subspan(1, tokens.size() - 2));
  if (tokens.size() != 1 || !is_word_letter(tokens.front().front())) return std::nullopt;
  return CDeclaration{std::string(tokens.front()), std::move(type)};
}

void add_field(CType& whole, const CDeclaration& field, std::uint64_t offset) {
  // The front end makes a field of each base class. Other names like that are padding, or a library's secret.
  const bool is_base = field.name.starts_with("__b_");
  if (field.name.starts_with("__") && !is_base) return;
  const fact::Declared part = as_declared(is_base ? "" : "." + field.name, field.type);
  if (part.fields.empty() || !part.dimensions.empty()) {
    if (!is_base) whole.fields.push_back({part.name, offset, part.element_size, part.dimensions});
  } else {
    for (const fact::Member& inner : part.fields)
      whole.fields.push_back(
          {part.name + inner.path, offset + inner.offset, inner.element_size, inner.dimensions});
  }
  whole.fields.resize(std::min(whole.fields.size(), most_fields));
}

}  // namespace

std::vector<std::string_view> c_tokens(std::string_view text) {
  CTokens tokens;
  while (!(text = trimmed(text)).empty()) {
    const std::size_t word = std::ranges::find_if_not(text, is_word_letter) - text.begin();
    tokens.push_back(text.substr(0, std::max<std::size_t>(word, 1)));
    text.remove_prefix(tokens.back().size());
  }
  return tokens;
}

fact::Declared as_declared(const std::string& name, const CType& type) {
  fact::Declared declared{name};
  const CType* element = &type;
  for (; element->form == Form::array; element = element->inner.get())
    declared.dimensions.push_back(element->count);
  declared.type = element->name;
  declared.element_size = element->size;
  declared.fields = element->fields;
  return declared;
}

fact::Declared as_pointed_to(const std::string& name, const CType& pointer) {
  return pointer.form == Form::plain ? fact::Declared{name} : as_declared(name, array_of(*pointer.inner, 0));
}

std::optional<CType> CDeclarations::type_named_by(const CTokens& words) const {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (const auto known = typedefs_.find(words[i]); known != typedefs_.end()) return known->second;
    if (i + 1 == words.size()) break;
    if (words[i] == "enum") return number_type(demangled(std::string(words[i + 1])), 4);
    if (words[i] != "struct" && words[i] != "union") continue;
    const auto known = structs_.find(words[i + 1]);
    return known == structs_.end() ? vector_type(words[i + 1]) : known->second;
  }
  return keyword_type(words);
}

std::optional<CDeclaration> CDeclarations::read(std::string_view text) const {
  CTokens tokens = c_tokens(text.substr(0, text.find_first_of("=;,{")));
  const std::uint64_t alignment = take_attributes(tokens);
  // The last parameter has its list's bracket.
  if (std::ranges::count(tokens, ")") > std::ranges::count(tokens, "(")) tokens.pop_back();
  auto declarator =
      std::ranges::find_if(tokens, [](std::string_view token) { return !is_word_letter(token[0]); });
  if (declarator == tokens.begin() || tokens.size() > most_declarator_tokens) return std::nullopt;
  if (declarator == tokens.end() || *declarator == "[") --declarator;
  const std::optional<CType> type = type_named_by({tokens.begin(), declarator});
  std::optional<CDeclaration> declaration =
      type ? apply_declarator(*type, std::span(tokens).subspan(declarator - tokens.begin())) : std::nullopt;
  if (declaration) declaration->type.alignment = std::max(declaration->type.alignment, alignment);
  return declaration;
}

void CDeclarations::add_typedef(std::string_view line) {
  std::optional<CDeclaration> declaration = read(line);
  if (!declaration || typedefs_.contains(declaration->name)) return;
  if (declaration->type.form == Form::plain && !declaration->name.starts_with("_Z"))
    declaration->type.name = declaration->name == "__nv_bool" ? "bool" : declaration->name;
  typedefs_.emplace(declaration->name, declaration->type);
}

void CDeclarations::add_struct(std::string_view text) {
  const std::size_t open = text.find('{'), close = text.rfind('}');
  if (close == std::string_view::npos || close < open) return;
  CTokens head = c_tokens(text.substr(0, open)), tail = c_tokens(text.substr(close + 1));
  CType whole{.alignment = std::max(take_attributes(head), take_attributes(tail))};
  if (head.size() != 2) return;
  whole.name = demangled(std::string(head[1]));
  bool is_known = text.find("packed__") == std::string_view::npos;
  for (std::string_view rest = text.substr(open + 1, close - open - 1); is_known && !trimmed(rest).empty();) {
    const std::optional<CDeclaration> field = read(rest);
    rest.remove_prefix(std::min(rest.find(';'), rest.size() - 1) + 1);
    // A bit-field is not read, and then no place in the struct is certain.
    is_known = field && field->type.size != 0 && whole.size < largest_type;
    if (!is_known) break;
    const std::uint64_t offset = head[0] == "union" ? 0 : rounded_up(whole.size, field->type.alignment);
    add_field(whole, *field, offset);
    whole.size = std::max(whole.size, offset + field->type.size);
    whole.alignment = std::max(whole.alignment, field->type.alignment);
  }
  whole.size = rounded_up(whole.size, whole.alignment);
  structs_.emplace(head[1], is_known ? whole : CType{whole.name});
}

}  // namespace cugrade::toolchain
