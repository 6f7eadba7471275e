#include "emulator/ptx/lexer.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "emulator/device.hpp"
#include "support/text.hpp"

namespace cugrade::emulator {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

std::string quoted_token(std::string_view token) {
  return token.empty() ? "the end" : "'" + printable(shortened(token, 40)) + "'";
}

template <class Number, class... Format>
Number parse_number(const Lexer& lexer, std::string_view digits, Format... format) {
  Number number{};
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), end, number, format...);
  if (result.ec != std::errc{} || result.ptr != end) lexer.fail("bad number " + quoted_token(digits));
  return number;
}

Literal parse_literal(const Lexer& lexer, std::string_view text) {
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : ' ';
  if (prefix == 'f')
    return {Literal::Kind::single_precision, parse_number<std::uint32_t>(lexer, text.substr(2), 16)};
  if (prefix == 'd')
    return {Literal::Kind::double_precision, parse_number<std::uint64_t>(lexer, text.substr(2), 16)};
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    return {Literal::Kind::double_precision, std::bit_cast<std::uint64_t>(parse_number<double>(lexer, text))};
  }
  if (text.ends_with('U')) text.remove_suffix(1);
  const bool has_prefix = prefix == 'x' || prefix == 'b';
  const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text[0] == '0' ? 8 : 10;
  return {Literal::Kind::integer, parse_number<std::uint64_t>(lexer, text.substr(has_prefix ? 2 : 0), base)};
}

}  // namespace

Lexer::Lexer(std::string_view whole, std::string_view rest) : whole_(whole), text_(rest) { scan(); }

void Lexer::skip_blanks() {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (c == ' ' || (c >= '\t' && c <= '\r') || c == '\0') {
      ++position_;
    } else if (c == '/' && text_.substr(position_, 2) == "//") {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (c == '/' && text_.substr(position_, 2) == "/*") {
      const std::size_t close = text_.find("*/", position_ + 2);
      if (close == std::string_view::npos) fail("a comment is not closed");
      position_ = close + 2;
    } else {
      return;
    }
  }
}

std::size_t Lexer::end_of_string(std::size_t quote) const {
  for (std::size_t at = quote + 1; at < text_.size(); at += text_[at] == '\\' ? 2 : 1) {
    if (text_[at] == '"') return at + 1;
  }
  fail("a string is not closed");
}

std::size_t Lexer::end_of_number() const {
  const bool is_decimal =
      position_ + 1 == text_.size() || !is_letter(text_[position_ + 1]) || text_[position_] != '0';
  std::size_t end = position_ + 1;
  for (; end < text_.size(); ++end) {
    const char c = text_[end];
    const bool is_exponent_sign = (c == '+' || c == '-') && is_decimal && (text_[end - 1] | 0x20) == 'e';
    if (!is_word_character(c) && c != '.' && !is_exponent_sign) break;
  }
  return end;
}

std::size_t Lexer::end_of_word() const {
  std::size_t end = position_ + 1;
  for (;; end += 2) {
    while (end < text_.size() && is_word_character(text_[end])) ++end;
    if (text_.substr(end, 2) != "::") return end;
  }
}

void Lexer::scan() {
  previous_end_ = position_;
  skip_blanks();
  std::size_t end = position_ + 1;
  if (position_ == text_.size()) {
    kind_ = Kind::end;
    end = position_;
  } else if (const char c = text_[position_]; is_digit(c)) {
    kind_ = Kind::number;
    end = end_of_number();
  } else if (is_word_character(c) || c == '%' || c == '.') {
    kind_ = c == '.' ? Kind::directive : Kind::word;
    end = end_of_word();
  } else if (c == '"') {
    kind_ = Kind::string;
    end = end_of_string(position_);
  } else {
    kind_ = Kind::punctuation;
  }
  token_ = text_.substr(position_, end - position_);
  position_ = end;
}

std::string_view Lexer::next() {
  if (kind_ == Kind::end) fail("the text ends too soon");
  const std::string_view token = token_;
  scan();
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  scan();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) fail("expected " + quoted_token(token) + ", found " + quoted_token(token_));
}

std::string_view Lexer::expect(Kind kind, std::string_view what) {
  if (kind_ != kind) fail("expected " + std::string(what) + ", found " + quoted_token(token_));
  return next();
}

std::uint64_t Lexer::count(std::uint64_t limit) {
  const Literal literal = parse_literal(*this, expect(Kind::number, "a number"));
  if (literal.kind != Literal::Kind::integer || literal.bits > limit) {
    fail("expected a whole number up to " + std::to_string(limit));
  }
  return literal.bits;
}

std::string_view Lexer::skip_braces() {
  if (token_ != "{") expect("{");
  const std::size_t start = position_;
  for (std::size_t depth = 1; depth > 0;) {
    if (position_ >= text_.size()) fail("a brace is not closed");
    const char c = text_[position_];
    const std::size_t before = position_;
    if (c == '/') skip_blanks();
    if (c == '"') position_ = end_of_string(position_);
    if (c == '{') ++depth;
    if (c == '}') --depth;
    if (position_ == before) ++position_;
  }
  const std::string_view inside = text_.substr(start, position_ - 1 - start);
  scan();
  return inside;
}

void Lexer::skip_statement() {
  while (next() != ";") continue;
}

void Lexer::skip_line() {
  position_ = std::min(text_.find('\n', previous_end_), text_.size());
  scan();
}

void Lexer::fail(std::string_view message) const {
  const auto line = 1 + std::count(whole_.data(), text_.data() + previous_end_, '\n');
  throw PtxError("PTX line " + std::to_string(line) + ": " + std::string(message));
}

Type type_named(std::string_view directive) {
  using enum Type::Kind;
  static constexpr std::pair<std::string_view, Type> types[] = {{".b32", {bits, 32}},
                                                                {".b64", {bits, 64}},
                                                                {".u32", u32_type},
                                                                {".u64", u64_type},
                                                                {".s32", s32_type},
                                                                {".s64", {signed_integer, 64}},
                                                                {".f32", f32_type},
                                                                {".f64", f64_type},
                                                                {".pred", predicate_type},
                                                                {".b8", {bits, 8}},
                                                                {".b16", {bits, 16}},
                                                                {".u8", {unsigned_integer, 8}},
                                                                {".u16", {unsigned_integer, 16}},
                                                                {".s8", {signed_integer, 8}},
                                                                {".s16", {signed_integer, 16}},
                                                                {".s16x2", {signed_integer, 32, true}},
                                                                {".u16x2", {unsigned_integer, 32, true}},
                                                                {".f16", {floating, 16}},
                                                                {".f16x2", {floating, 32, true}},
                                                                {".bf16", {brain_float, 16}},
                                                                {".bf16x2", {brain_float, 32, true}}};
  for (const auto& [name, type] : types) {
    if (name == directive) return type;
  }
  return {};
}

std::uint64_t Literal::as(Type type) const {
  if (kind == Kind::double_precision && type.bits == 32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
  }
  if (kind == Kind::single_precision && type == f64_type) {
    return std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
  }
  return bits;
}

Literal read_literal(Lexer& lexer) {
  const bool is_negative = lexer.accept("-");
  Literal literal = parse_literal(lexer, lexer.expect(Lexer::Kind::number, "a number"));
  if (!is_negative) return literal;
  switch (literal.kind) {
    case Literal::Kind::integer:
      literal.bits = -literal.bits;
      break;
    case Literal::Kind::single_precision:
      literal.bits ^= 1U << 31;
      break;
    case Literal::Kind::double_precision:
      literal.bits ^= 1ULL << 63;
      break;
  }
  return literal;
}

}  // namespace cugrade::emulator
