// The matchers of <cugrade/test.hpp>.

#include <algorithm>
#include <cmath>
#include <cugrade/test.hpp>
#include <ostream>
#include <stdexcept>

#include "feedback/wrong_results.hpp"
#include "protocol/wire.hpp"
#include "support/text.hpp"
#include "support/tokens.hpp"
#include "testkit/compare_text.hpp"
#include "testkit/host/state.hpp"
#include "testkit/shown_comparison.hpp"

namespace cugrade {
namespace testkit {
namespace {

Numbers expected_numbers(const Comparison& comparison) {
  const protocol::Type& field = comparison.closeness.field;
  return {comparison.expected_field.value_or(field), comparison.expected,
          comparison.count * (comparison.element.size / field.size)};
}

/// Empty unless the tolerance is as `tolerance_for_sum` gave it, and for floating point.
std::optional<Sum> sum_in(const Tolerance* tolerance, const protocol::Type& field) {
  if (tolerance == nullptr || tolerance->sum.epsilon == 0 || field.kind != protocol::TypeClass::floating)
    return std::nullopt;
  const auto& [terms, magnitude, epsilon] = tolerance->sum;
  const Tolerance given = detail::tolerance_for_sum(terms, magnitude, epsilon);
  if (tolerance->absolute != given.absolute || tolerance->relative != given.relative) return std::nullopt;
  return Sum{terms, magnitude, epsilon};
}

/// The type whose rounding a right answer may show.
protocol::Type least_precise(protocol::Type field) {
  if (field.kind == protocol::TypeClass::floating && host_state().takes_float_or_double)
    field.size = sizeof(float);
  return field;
}

Closeness closeness_for(const Comparison& comparison, const Tolerance* tolerance) {
  const protocol::Type field = least_precise(comparison.closeness.field);
  const std::vector<Numbers>& inputs = host_state().inputs;
  if (const auto sum = sum_in(tolerance, field))
    return closeness_of_sums(field, *sum, expected_numbers(comparison), inputs);
  if (tolerance != nullptr && (field.is_number() || tolerance->absolute + tolerance->relative == 0)) {
    return {field, tolerance->absolute, tolerance->relative};
  }
  if (!field.is_number())
    throw std::invalid_argument("name the type of a struct's fields: IsCloseTo<float>(...)");
  return field.is_integer() ? Closeness{field}
                            : default_closeness(field, expected_numbers(comparison), inputs);
}

/// Studying the terms takes time, which a sum that is all but exact does not need.
void fit_to_terms(Comparison& comparison, const Tolerance* tolerance) {
  const protocol::Type field = comparison.closeness.field;
  const std::optional<Sum> sum = sum_in(tolerance, field);
  Comparison strict = comparison;
  strict.closeness.relative = 0;
  if (!sum || agrees(strict)) return;
  comparison.closeness =
      closeness_of_known_sum(least_precise(field), *sum, expected_numbers(comparison), host_state().inputs)
          .value_or(comparison.closeness);
  comparison.closeness.field = field;
}

/// One past the last argument stands for the return value.
std::optional<std::size_t> argument_that_gave(const detail::Elements& actual) {
  const HostState& state = host_state();
  const auto& data = state.argument_data;
  const std::size_t argument = std::find(data.begin(), data.end(), actual.data) - data.begin();
  const bool is_result = actual.role == detail::Role::value && state.returned_value;
  return argument < data.size() || is_result ? std::optional(argument) : std::nullopt;
}

void show(const ShownComparison& shown) { tell(Shown(), {memory_file(protocol::to_wire(shown)).get()}); }

/// GoogleTest asks a matcher that failed again, this time for its explanation.
bool mismatched(std::ostream* explanation, std::function<feedback::TestFinding(const std::string&)> failure) {
  if (explanation != nullptr) {
    host_state().mismatch = std::move(failure);
    *explanation << mismatch_mark;
  }
  return false;
}

}  // namespace
}  // namespace testkit

Tolerance detail::tolerance_for_sum(std::size_t terms, double magnitude, double epsilon) {
  if (testkit::host_state().takes_float_or_double) epsilon = std::numeric_limits<float>::epsilon();
  const double additions = static_cast<double>(terms) + 4;
  return {
      2 * epsilon * additions * magnitude, 2 * epsilon * std::sqrt(additions), {terms, magnitude, epsilon}};
}

bool detail::compare(const Elements& actual, const Elements& expected, const TypeFacts* field,
                     const Tolerance* tolerance, const std::size_t* indices, std::ostream* explanation) {
  using namespace testkit;
  Comparison comparison{.found = actual.data,
                        .expected = expected.data,
                        .count = expected.count,
                        .element = type_of(actual.type),
                        .closeness = {type_of(field == nullptr ? actual.type : *field)},
                        .columns = actual.columns,
                        .indices = indices,
                        .is_scalar = actual.role == Role::value};
  const protocol::Type expected_type = type_of(expected.type);
  if (comparison.element.is_number() && expected_type.is_number() && field == nullptr) {
    comparison.expected_field = expected_type;
  } else if (expected_type.name != comparison.element.name ||
             actual.type.size % comparison.closeness.field.size != 0) {
    throw std::invalid_argument("the expected values have another type than the found ones");
  }
  if (actual.count != (indices == nullptr ? expected.count : indices[expected.count - 1] + 1)) {
    // The test sized a buffer, but may have read a plain vector out of the student's output.
    if (actual.role != Role::input) throw std::invalid_argument("the expected values have another length");
    return mismatched(explanation, [found = actual.count, wanted = expected.count](const std::string& name) {
      return feedback::wrong_length(name, found, wanted);
    });
  }
  std::string sample;
  for (std::size_t i = 0; indices != nullptr && i < expected.count; ++i) {
    sample.append(static_cast<const char*>(actual.data) + indices[i] * actual.type.size, actual.type.size);
    comparison.found = sample.data();
  }
  const Closeness allowed = closeness_for(comparison, tolerance);
  comparison.closeness = {comparison.closeness.field, allowed.absolute, allowed.relative};
  fit_to_terms(comparison, tolerance);
  const std::optional<std::size_t> argument = argument_that_gave(actual);
  if (host_state().shows_values && explanation == nullptr) show(shown_values(comparison, argument));
  if (agrees(comparison)) {
    if (argument) tell(Compared{*argument, comparison.closeness});
    return true;
  }
  if (explanation == nullptr) return false;
  // The name comes later, when temporaries of the assertion are gone, so the values are copied.
  const auto copy_of = [&](const void* data, std::size_t size) {
    return std::string(static_cast<const char*>(data), expected.count * size);
  };
  return mismatched(explanation,
                    [comparison, found = copy_of(comparison.found, actual.type.size),
                     wanted = copy_of(expected.data, expected.type.size),
                     places = std::vector(indices, indices == nullptr ? indices : indices + expected.count)](
                        const std::string& name) mutable {
                      comparison.found = found.data();
                      comparison.expected = wanted.data();
                      if (!places.empty()) comparison.indices = places.data();
                      return explain(comparison, name);
                    });
}

bool detail::compare_lines(const std::string& actual, const std::string& expected, const Tolerance& tolerance,
                           std::ostream* explanation) {
  const TextRules rules{tolerance.absolute, tolerance.relative, false};
  const auto failure = testkit::compare_text(actual, expected, rules, "the output");
  if (testkit::host_state().shows_values && explanation == nullptr)
    testkit::show(testkit::shown_text(actual, expected, rules, "output"));
  return !failure ||
         testkit::mismatched(explanation, [failure](const std::string& /*name*/) { return *failure; });
}

void detail::describe(const Elements& elements, std::ostream* stream) {
  const protocol::Type type = testkit::type_of(elements.type);
  *stream << elements.count << " of " << type.name;
  for (std::size_t i = 0; type.is_number() && i < std::min<std::size_t>(elements.count, 8); ++i) {
    *stream << (i == 0 ? ", starting " : ", ") << testkit::number_at(type, elements.data, i);
  }
}

double number_after(const std::string& label, const std::string& text) {
  return number_after(std::initializer_list<std::string>{label}, text);
}

double number_after(std::initializer_list<std::string> labels, const std::string& text) {
  if (labels.size() == 0) throw std::invalid_argument("cugrade::number_after needs a label");
  for (const std::string& label : labels) {
    if (const std::optional<double> number = testkit::number_after(label, text)) return *number;
  }
  testkit::fail_test(feedback::missing_number(*labels.begin(), testkit::excerpt_of(text)));
}

double nth_number(int position, const std::string& text) {
  if (position == 0) throw std::invalid_argument("cugrade::nth_number counts from 1, or back from -1");
  std::vector<double> numbers;
  for (const std::string_view line : lines_of(text)) {
    for (const Token& token : words_and_numbers(line)) {
      if (token.is_value())
        numbers.push_back(token.number.value_or(std::numeric_limits<double>::quiet_NaN()));
    }
  }
  const auto needed = static_cast<std::size_t>(std::abs(position));
  if (numbers.size() < needed)
    testkit::fail_test(feedback::too_few_numbers(needed, numbers.size(), testkit::excerpt_of(text)));
  return numbers[position > 0 ? needed - 1 : numbers.size() - needed];
}

}  // namespace cugrade
