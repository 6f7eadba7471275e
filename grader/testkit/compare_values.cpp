#include "testkit/compare_values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "support/text.hpp"
#include "testkit/numbers.hpp"
#include "testkit/pattern.hpp"
#include "testkit/shown_comparison.hpp"

namespace cugrade::testkit {
namespace {

using protocol::Type;

/// A comparison seen as a row of fields.
class FieldPairs {
 public:
  explicit FieldPairs(const Comparison& comparison)
      : closeness_(comparison.closeness),
        found_type_(closeness_.field),
        expected_type_(comparison.expected_field.value_or(found_type_)),
        found_(static_cast<const char*>(comparison.found)),
        expected_(static_cast<const char*>(comparison.expected)),
        per_element_(comparison.element.size / found_type_.size),
        count_(comparison.count * per_element_),
        poison_(static_cast<char>(protocol::poison_for(comparison.element))),
        compares_bytes_(!found_type_.is_number() || (found_type_.is_integer() && has_one_type() &&
                                                     closeness_.absolute + closeness_.relative == 0)) {}

  std::size_t per_element() const { return per_element_; }

  bool agree_at(std::size_t index) const {
    if (compares_bytes_) {
      return std::memcmp(found_at(index), expected_ + index * found_type_.size, found_type_.size) == 0;
    }
    if (const std::optional<bool> are_close = close_as_floating(index, index + 1)) return *are_close;
    return close(number_at(found_type_, found_, index), number_at(expected_type_, expected_, index));
  }

  /// Large buffers mostly hold floats, or are exactly right.
  bool all_agree() const {
    if (count_ == 0) return true;
    if (const std::optional<bool> are_close = close_as_floating(0, count_)) return *are_close;
    if (has_one_type() && std::memcmp(found_, expected_, count_ * found_type_.size) == 0) return true;
    for (std::size_t i = 0; i < count_; ++i) {
      if (!agree_at(i)) return false;
    }
    return true;
  }

  bool is_poison_at(std::size_t index) const {
    return std::all_of(found_at(index), found_at(index + 1), [&](char byte) { return byte == poison_; });
  }
  std::string found_text(std::size_t index) const { return text_of(found_type_, found_, index); }
  std::string expected_text(std::size_t index) const { return text_of(expected_type_, expected_, index); }

 private:
  bool has_one_type() const {
    return found_type_.kind == expected_type_.kind && found_type_.size == expected_type_.size;
  }
  const char* found_at(std::size_t index) const { return found_ + index * found_type_.size; }

  // NaN fails every comparison, and an infinity is close only to itself.
  template <class Number>
  bool close(Number found, Number expected) const {
    const Number allowed = closeness_.absolute + closeness_.relative * std::abs(expected);
    return found == expected || (std::abs(found - expected) <= allowed && std::isfinite(expected));
  }

  template <class Found, class Expected>
  bool all_close(std::size_t first, std::size_t end) const {
    const auto* found = reinterpret_cast<const Found*>(found_);
    const auto* expected = reinterpret_cast<const Expected*>(expected_);
    return std::equal(found + first, found + end, expected + first,
                      [&](double one, double other) { return close(one, other); });
  }

  /// Empty for other types. An unwritten float is a NaN, on which Intel's long doubles are very slow.
  std::optional<bool> close_as_floating(std::size_t first, std::size_t end) const {
    if (found_type_.kind != protocol::TypeClass::floating || expected_type_.kind != found_type_.kind)
      return std::nullopt;
    if (found_type_.size == sizeof(float))
      return has_one_type() ? all_close<float, float>(first, end) : all_close<float, double>(first, end);
    return has_one_type() ? all_close<double, double>(first, end) : all_close<double, float>(first, end);
  }

  static std::string text_of(const Type& type, const char* data, std::size_t index) {
    if (!type.is_number()) {
      const auto* bytes = reinterpret_cast<const unsigned char*>(data) + index * type.size;
      return shortened(fmt::format("bytes {:02x}", fmt::join(bytes, bytes + type.size, " ")), 120);
    }
    const long double value = number_at(type, data, index);
    if (std::isnan(value)) return "NaN";
    return with_number_type(type,
                            [&](auto zero) { return fmt::format("{}", static_cast<decltype(zero)>(value)); });
  }

  Closeness closeness_;
  Type found_type_;
  Type expected_type_;
  const char* found_;
  const char* expected_;
  std::size_t per_element_;
  std::size_t count_;
  char poison_;
  bool compares_bytes_;
};

struct Census {
  std::vector<bool> wrong;
  std::size_t wrong_count = 0;
  std::size_t first_field = 0;
  bool all_unwritten = true;
};

Census take_census(const FieldPairs& pairs, std::size_t elements) {
  Census census{std::vector<bool>(elements)};
  for (std::size_t element = 0; element < elements; ++element) {
    std::size_t field = element * pairs.per_element();
    const std::size_t end = field + pairs.per_element();
    while (field < end && pairs.agree_at(field)) ++field;
    if (field == end) continue;
    census.wrong[element] = true;
    if (census.wrong_count++ == 0) census.first_field = field;
    census.all_unwritten = census.all_unwritten && pairs.is_poison_at(field);
  }
  return census;
}

feedback::Pattern pattern_in(const Comparison& comparison, const Census& census) {
  if (census.all_unwritten && census.wrong_count == comparison.count && !comparison.is_scalar)
    return {feedback::Pattern::Shape::unwritten};
  if (comparison.indices != nullptr) return {feedback::Pattern::Shape::sample};
  return pattern_of(census.wrong, comparison.columns);
}

}  // namespace

bool agrees(const Comparison& comparison) { return FieldPairs(comparison).all_agree(); }

feedback::TestFinding explain(const Comparison& comparison, const std::string& name) {
  const FieldPairs pairs(comparison);
  const Census census = take_census(pairs, comparison.count);
  const std::size_t first = census.first_field, element = first / pairs.per_element();
  feedback::WrongValues values{.name = name,
                               .is_scalar = comparison.is_scalar,
                               .index = comparison.indices == nullptr ? element : comparison.indices[element],
                               .columns = comparison.columns,
                               .expected = pairs.expected_text(first),
                               .wrong = census.wrong_count,
                               .count = comparison.count,
                               .are_all_unwritten = census.all_unwritten,
                               .pattern = pattern_in(comparison, census)};
  if (pairs.per_element() > 1) values.field = first % pairs.per_element();
  values.is_a_cuda_vector =
      pairs.per_element() <= 4 && comparison.element.name.ends_with(std::to_string(pairs.per_element()));
  if (comparison.is_scalar || !pairs.is_poison_at(first)) values.found = pairs.found_text(first);
  return feedback::wrong_values(values);
}

ShownComparison shown_values(const Comparison& comparison, std::optional<std::size_t> argument) {
  const FieldPairs pairs(comparison);
  const Type& field = comparison.closeness.field;
  const Type expected_field = comparison.expected_field.value_or(field);
  const std::size_t fields = comparison.count * pairs.per_element();
  ShownComparison shown{
      .found = {static_cast<const char*>(comparison.found), fields * field.size},
      .expected = {static_cast<const char*>(comparison.expected), fields * expected_field.size},
      .argument = argument,
      .field = field,
      .expected_field = expected_field,
      .fields_per_element = pairs.per_element(),
      .columns = comparison.columns,
      .is_scalar = comparison.is_scalar,
      .marks = std::string(fields, mark::right)};
  if (comparison.indices != nullptr)
    shown.indices.assign(comparison.indices, comparison.indices + comparison.count);
  shown.agrees = pairs.all_agree();
  for (std::size_t i = 0; !shown.agrees && i < fields; ++i) {
    if (!pairs.agree_at(i))
      shown.marks[i] = !comparison.is_scalar && pairs.is_poison_at(i) ? mark::unwritten : mark::wrong;
  }
  return shown;
}

}  // namespace cugrade::testkit
