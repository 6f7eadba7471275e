#pragma once

// For an assignment's public_test.cpp and hidden_test.cpp, which are ordinary GoogleTest:
//
//   TEST(VectorAdd, LengthIsNotAMultipleOfTheBlock) {
//     auto a = cugrade::random<float>(1003), b = cugrade::random<float>(1003);
//     auto sum = cugrade::output<float>(1003);
//     cugrade::call("vector_add", a, b, sum, 1003);
//     EXPECT_THAT(sum, cugrade::IsCloseTo(add(a, b)));
//   }
//
// Each test runs in a trusted process of its own, and the student's code in another, with fresh globals. A
// test ends at its first failure, or when the student's code crashes, hangs or writes outside a buffer.
// docs/writing-tests.md is the manual.

#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cugrade/detail/bridge.hpp"

namespace cugrade {

/// A length, or `{rows, columns}` of a matrix stored row by row.
struct Shape {
  template <class Size>
  Shape(Size length) : count(length) {}
  template <class Rows, class Columns>
  Shape(Rows rows, Columns width) : count(static_cast<std::size_t>(rows) * width), columns(width) {}

  std::size_t count;
  std::size_t columns = 0;
};

/// A vector that knows which way it travels. The student's code gets a copy, so an input never changes.
template <class Element>
struct Buffer : std::vector<Element> {
  detail::Role role = detail::Role::input;
  /// Above 0, messages speak of rows and columns.
  std::size_t columns = 0;
  bool is_fixed = false;
};

namespace detail {

template <class Value>
Elements elements_of(const Value& value) {
  return {facts_of<Value>(), &value, 1};
}
template <class Element>
Elements elements_of(const std::vector<Element>& values) {
  return {facts_of<Element>(), values.data(), values.size(), 0, Role::input};
}
template <class Element>
Elements elements_of(const Buffer<Element>& buffer) {
  return {facts_of<Element>(), buffer.data(), buffer.size(),  buffer.columns,
          buffer.role,         false,         buffer.is_fixed};
}
template <class Value>
Elements elements_of(Value* const& variable) {
  static_assert(!std::is_const_v<Value>, "pass a constant as a buffer of one element");
  return {
      .type = facts_of<Value>(), .data = variable, .count = 1, .role = Role::in_out, .is_callers_own = true};
}
inline Elements elements_of(std::nullptr_t) {
  static constexpr Pointer null;
  return elements_of(null);
}
inline Elements elements_of(const Elements& elements) { return elements; }

template <class Result>
Result invoke_for(const std::string& name, bool all_on_device, std::initializer_list<Elements> arguments) {
  std::conditional_t<std::is_void_v<Result>, char, Result> result{};
  invoke(name, nullptr, all_on_device, arguments, {facts_of<Result>(), &result, 1});
  return static_cast<Result>(result);
}

/// Owns a temporary, and refers to anything else.
template <class Expected>
std::shared_ptr<const std::remove_cvref_t<Expected>> held(Expected&& expected) {
  using Plain = std::remove_cvref_t<Expected>;
  if constexpr (std::is_lvalue_reference_v<Expected>) return {std::shared_ptr<void>(), &expected};
  return std::make_shared<const Plain>(std::forward<Expected>(expected));
}

template <class Part>
Elements part_of(Part&& part) {
  const auto owner = held(std::forward<Part>(part));
  Elements elements = elements_of(*owner);
  if (elements.owner == nullptr) elements.owner = owner;
  return elements;
}

struct Described {
  using is_gtest_matcher = void;
  void DescribeTo(std::ostream* stream) const { *stream << "is as expected"; }
  void DescribeNegationTo(std::ostream* stream) const { *stream << "is not as expected"; }
};

template <class Field>
struct CloseTo : Described {
  template <class Actual>
  bool MatchAndExplain(const Actual& actual, std::ostream* explanation) const {
    const TypeFacts field = facts_of<Field>();
    return compare(elements_of(actual), expected, std::is_void_v<Field> ? nullptr : &field,
                   has_tolerance ? &tolerance : nullptr, indices.empty() ? nullptr : indices.data(),
                   explanation);
  }

  std::shared_ptr<const void> owner;
  Elements expected;
  bool has_tolerance;
  Tolerance tolerance;
  std::vector<std::size_t> indices;
};

struct SameLines : Described {
  bool MatchAndExplain(const std::string& actual, std::ostream* explanation) const {
    return compare_lines(actual, expected, tolerance, explanation);
  }

  std::string expected;
  Tolerance tolerance;
};

/// Up to `samples` sorted indices below `count`, the first and the last among them.
std::vector<std::size_t> sampled_indices(std::size_t count, std::size_t samples);

}  // namespace detail

template <class Element>
void PrintTo(const Buffer<Element>& buffer, std::ostream* stream) {
  detail::describe(detail::elements_of(buffer), stream);
}

// Buffers. A plain std::vector is an input too.

template <class Element>
Buffer<Element> input(std::vector<Element> values, std::size_t columns = 0) {
  return {std::move(values), detail::Role::input, columns};
}

/// The call finds it poisoned, between guard zones.
template <class Element>
Buffer<Element> output(Shape shape) {
  return {std::vector<Element>(shape.count), detail::Role::output, shape.columns};
}

/// A copy of `values` that the call both reads and writes.
template <class Element>
Buffer<Element> in_out(const std::vector<Element>& values) {
  return {values, detail::Role::in_out, 0};
}
template <class Element>
Buffer<Element> in_out(Buffer<Element> buffer) {
  buffer.role = detail::Role::in_out;
  return buffer;
}

/// For `run`: receives what the program uploads, which stays as it is.
template <class Element>
Buffer<Element> uploaded(Shape shape) {
  return {std::vector<Element>(shape.count), detail::Role::uploaded, shape.columns};
}

/// Uniform numbers, decided by the grade's seed and the test's name. Integers include `high`.
template <class Number>
Buffer<Number> random(Shape shape, double low, double high) {
  static_assert(std::is_arithmetic_v<Number>, "build structs from random_number, and pass them to input");
  Buffer<Number> buffer = input(std::vector<Number>(shape.count), shape.columns);
  detail::fill_uniformly(detail::elements_of(buffer), low, high);
  return buffer;
}

/// Floats from -1 to 1, bytes of any value, and other integers from -1000, or 0, to 1000.
template <class Number>
Buffer<Number> random(Shape shape) {
  using Range = std::numeric_limits<Number>;
  if (std::is_floating_point_v<Number>) return random<Number>(shape, -1, 1);
  if (sizeof(Number) == 1) return random<Number>(shape, Range::min(), Range::max());
  return random<Number>(shape, Range::is_signed ? -1000 : 0, 1000);
}

template <class Number>
Number random_number(Number low, Number high) {
  return random<Number>(1, low, high).front();
}

/// Floats of either sign whose sizes spread over `decades` powers of ten below 1. They expose lost precision.
template <class Number>
Buffer<Number> heavy_tailed(Shape shape, double decades = 6) {
  Buffer<Number> buffer = random<Number>(shape, -decades, decades);
  for (Number& value : buffer) value = std::copysign(std::pow(10.0, -std::abs(value)), value);
  return buffer;
}

/// A speed check shuffles inputs between timed calls. It leaves this one alone: for indices, or sorted data.
template <class Element>
Buffer<Element> fixed(Buffer<Element> buffer) {
  buffer.is_fixed = true;
  return buffer;
}

// The student's code. A name may have a namespace or template arguments: "lab::scale", "reduce<float, 256>".

/// Calls a function with host pointers to the buffers, then waits for the device.
template <class Result = void, class... Arguments>
Result call(const std::string& function, const Arguments&... arguments) {
  return detail::invoke_for<Result>(function, false, {detail::elements_of(arguments)...});
}

/// Like `call`, with device pointers.
template <class Result = void, class... Arguments>
Result call_on_device(const std::string& function, const Arguments&... arguments) {
  return detail::invoke_for<Result>(function, true, {detail::elements_of(arguments)...});
}

/// Makes one argument of `call` a device pointer, with all the buffers in it.
template <class Argument>
detail::Elements on_device(Argument&& argument) {
  detail::Elements elements = detail::part_of(std::forward<Argument>(argument));
  elements.on_device = true;
  return elements;
}

/// `buffer + index`. If the call has that buffer elsewhere too, it is the same memory.
template <class Vector>
detail::Elements at(Vector&& buffer, std::size_t index) {
  return detail::place_in(detail::part_of(std::forward<Vector>(buffer)), index);
}

/// A struct as the student declared it, field by field: `fields(rows, columns, elements)`.
template <class... Fields>
detail::Elements fields(Fields&&... each) {
  return {.type = detail::facts_of<void>(),
          .is_callers_own = true,
          .form = detail::Form::fields,
          .parts = {detail::part_of(std::forward<Fields>(each))...}};
}

/// For a `T**`: an array that points to each of these buffers.
template <class Vector>
detail::Elements pointers_to(const std::vector<Vector>& buffers) {
  detail::Elements table{.type = detail::facts_of<Pointer>(), .form = detail::Form::pointers};
  for (const Vector& buffer : buffers) table.parts.push_back(detail::elements_of(buffer));
  return table;
}

/// For a `T**`: an array that points to each row of a matrix.
template <class Element>
detail::Elements rows_of(const Buffer<Element>& matrix) {
  std::vector<detail::Elements> rows;
  for (std::size_t first = 0;
       first<matrix.size(); first += matrix.columns> 0 ? matrix.columns : matrix.size())
    rows.push_back(at(matrix, first));
  return pointers_to(rows);
}

/// The value that this name has in the student's enum.
inline detail::Elements enumerator(const std::string& name) {
  detail::Elements letters = detail::part_of(std::vector<char>(name.begin(), name.end()));
  letters.role = detail::Role::value;
  letters.form = detail::Form::enumerator;
  return letters;
}

/// Fills an output from the host or device memory that a call gave.
template <class Element>
void read_at(const Pointer& pointer, Buffer<Element>& output) {
  detail::read_at(pointer, detail::elements_of(output));
}

/// Calls cudaFree, for memory that the student's code leaves to its caller.
void free_on_device(const Pointer& pointer);

/// `launch("scale", {blocks, 256}, data, n)`, or `launch("tile", {{across, down}, {16, 16}}, ...)`.
template <class... Arguments>
void launch(const std::string& kernel, const LaunchShape& shape, const Arguments&... arguments) {
  detail::invoke(kernel, &shape, true, {detail::elements_of(arguments)...},
                 {detail::facts_of<void>(), nullptr, 0});
}

/// How many blocks cover `count` elements; at least one.
inline std::size_t blocks_for(std::size_t count, std::size_t per_block) {
  return count == 0 ? 1 : (count + per_block - 1) / per_block;
}

/// What the last call or launch wrote to standard output, from the host or the device.
const std::string& printed();

struct Program {
  std::vector<std::string> arguments;
  std::string input;
  std::map<std::string, std::string> files;
  /// Otherwise an exit status other than 0 fails the test.
  bool may_fail = false;
  /// Fills in the run's `uploads` and `downloads`.
  bool lists_copies = false;
};

/// What one copy between the host and the device held.
struct Copy {
  std::string bytes;

  template <class Element>
  Buffer<Element> as() const {
    Buffer<Element> values = input(std::vector<Element>(bytes.size() / sizeof(Element)));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(Element));
    return values;
  }
};

struct Run {
  int status = 0;
  std::string output;
  std::string errors;
  /// The files that it created or changed.
  std::map<std::string, std::string> files;
  /// How many kernels it launched.
  std::size_t launches = 0;
  /// In the order of their calls.
  std::vector<Copy> uploads;
  std::vector<Copy> downloads;
};

namespace detail {
Run run_with(const Program& program, std::initializer_list<Elements> arrays);
}

/// Runs the student's `main` in a fresh process: `run({.arguments = {"1000"}})`.
/// For a program that makes its own input, `run({...}, a, b, sum)`: the inputs replace its uploads of their
/// sizes, and the outputs get its downloads.
template <class... Buffers>
Run run(const Program& program = {}, const Buffers&... buffers) {
  return detail::run_with(program, {detail::elements_of(buffers)...});
}

// About the test.

/// Call it first. Without a GPU the test is pending.
void large_test();

/// Call it before making inputs. The student's arrays may then be of either type, whichever the test's are,
/// and results need only a float's precision.
void float_or_double();

/// What the student is told to try if the test fails after this.
void hint(const std::string& advice);

// Matchers. NaN never matches.

/// For a buffer or a number. Integers must be equal. Floats get 1e-5 |expected| + 1e-6 of the size of the
/// data, and doubles 1e-12 and 1e-13. For structs, name their fields' type: `IsCloseTo<float>(bodies)`.
template <class Field = void, class Expected>
detail::CloseTo<Field> IsCloseTo(Expected&& expected) {
  const auto owner = detail::held(std::forward<Expected>(expected));
  return {{}, owner, detail::elements_of(*owner), false, {}, {}};
}

template <class Field = void, class Expected>
detail::CloseTo<Field> IsCloseTo(Expected&& expected, Tolerance tolerance) {
  detail::CloseTo<Field> matcher = IsCloseTo<Field>(std::forward<Expected>(expected));
  matcher.has_tolerance = true;
  matcher.tolerance = tolerance;
  return matcher;
}

/// Equal numbers, or structs with equal bytes.
template <class Expected>
detail::CloseTo<void> Equals(Expected&& expected) {
  return IsCloseTo(std::forward<Expected>(expected), Tolerance{});
}

/// Where the whole answer takes the host too long: checks some of `count` elements against
/// `expected_at(index)`.
template <class Field = void, class Function>
detail::CloseTo<Field> IsCloseAtSamples(std::size_t count, Function expected_at, Tolerance tolerance,
                                        std::size_t samples = 256) {
  const std::vector<std::size_t> indices = detail::sampled_indices(count, samples);
  std::vector<decltype(expected_at(count))> expected;
  expected.reserve(indices.size());
  for (const std::size_t index : indices) expected.push_back(expected_at(index));
  detail::CloseTo<Field> matcher = IsCloseTo<Field>(std::move(expected), tolerance);
  matcher.indices = indices;
  return matcher;
}

/// Allows the rounding of `terms` numbers no larger than `magnitude`, added in any order. Lower precision
/// fails.
template <class Number = float>
Tolerance tolerance_for_sum(std::size_t terms, double magnitude = 1) {
  return detail::tolerance_for_sum(terms, magnitude, std::numeric_limits<Number>::epsilon());
}

/// For text. Spacing and blank lines do not count, and numbers are compared as numbers.
inline detail::SameLines HasLines(std::string expected, Tolerance tolerance = {}) {
  return {{}, std::move(expected), tolerance};
}

/// The first number after `label` on a line of `text`. If there is none the test fails, showing the text.
double number_after(const std::string& label, const std::string& text);
/// After the first of these labels that has one.
double number_after(std::initializer_list<std::string> labels, const std::string& text);
/// The text's numbers count from 1, or back from -1. If there are too few the test fails, showing the text.
double nth_number(int position, const std::string& text);

}  // namespace cugrade
