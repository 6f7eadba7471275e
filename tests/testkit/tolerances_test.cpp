#include "testkit/tolerances.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include "testkit/numbers.hpp"

namespace cugrade::testkit {
namespace {

using Floats = std::vector<float>;

template <class Number>
Numbers numbers_of(const std::vector<Number>& values) {
  return {{protocol::TypeClass::floating, sizeof(Number)}, values.data(), values.size()};
}

template <class Number = float>
std::vector<Number> made_by(std::size_t count, const auto& value_at) {
  std::vector<Number> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<Number>(value_at(i));
  return values;
}

template <class Number>
bool passes(const std::vector<Number>& found, const std::vector<Number>& expected,
            const std::vector<Numbers>& inputs = {}) {
  const protocol::Type type = numbers_of(found).type;
  return agrees({found.data(),
                 expected.data(),
                 found.size(),
                 type,
                 {},
                 default_closeness(type, numbers_of(expected), inputs)});
}

template <class Number>
void expect_multiply_adds_judged_rightly(std::size_t count, double scale, Random& random) {
  const auto draw = [&](double size) {
    return made_by<Number>(count, [&](auto) { return (2 * random.fraction() - 1) * size; });
  };
  const auto a = draw(1), x = draw(scale), y = draw(scale);
  const auto expected = made_by<Number>(count, [&](auto i) {
    const volatile Number product = a[i] * x[i];
    return product + y[i];
  });
  const std::vector<Numbers> inputs = {numbers_of(a), numbers_of(x), numbers_of(y)};
  EXPECT_TRUE(
      passes(made_by<Number>(count, [&](auto i) { return std::fma(a[i], x[i], y[i]); }), expected, inputs));
  EXPECT_FALSE(passes(std::vector<Number>(count), expected, inputs));
  EXPECT_FALSE(passes(made_by<Number>(count, [&](auto i) { return expected[i] * 1.01; }), expected, inputs));
}

TEST(DefaultTolerance, FusedMultiplyAddsPassAndZerosFailAtAnySize) {
  Random random(1);
  for (const double scale : {1e-30, 1e-9, 1e-4, 1.0, 1e3, 1e9, 1e30}) {
    SCOPED_TRACE(scale);
    for (int i = 0; i < 500; ++i) expect_multiply_adds_judged_rightly<float>(1 + i % 3, scale, random);
    expect_multiply_adds_judged_rightly<float>(50'000, scale, random);
    expect_multiply_adds_judged_rightly<double>(50'000, scale, random);
  }
}

TEST(DefaultTolerance, SmallResultsOfLargeInputs) {
  const Floats curve = made_by(1002, [](auto i) { return std::sin(0.02 * i); });
  const Floats exact =
      made_by(1000, [&](auto i) { return 0.3 * curve[i] - 0.6 * curve[i + 1] + 0.3 * curve[i + 2]; });
  const Floats rounded =
      made_by(1000, [&](auto i) { return 0.3F * curve[i] - 0.6F * curve[i + 1] + 0.3F * curve[i + 2]; });
  EXPECT_TRUE(passes(rounded, exact, {numbers_of(curve)}));
  EXPECT_FALSE(passes(Floats(1000), exact, {numbers_of(curve)}));
  EXPECT_TRUE(passes(Floats{3e-8F}, Floats{0}, {numbers_of(curve)}));
  EXPECT_FALSE(passes(Floats{6.67e-11F}, Floats{6.674e-11F}, {numbers_of(curve)}));
}

TEST(DefaultTolerance, HugeValuesHideNoOthers) {
  Floats distances(1000, 1e30F), wrong;
  distances[0] = 0;
  distances[1] = 2.5F;
  wrong = distances;
  wrong[1] = 2.51F;
  EXPECT_FALSE(passes(wrong, distances, {numbers_of(distances)}));
}

float one_by_one(const Floats& terms) { return std::accumulate(terms.begin(), terms.end(), 0.0F); }

Floats in_groups(const Floats& terms, std::size_t size) {
  Floats sums((terms.size() + size - 1) / size);
  for (std::size_t i = 0; i < terms.size(); ++i) sums[i / size] += terms[i];
  return sums;
}

std::vector<float> sums_in_many_orders(Floats terms) {
  std::vector<float> sums = {one_by_one(terms), std::accumulate(terms.rbegin(), terms.rend(), 0.0F)};
  for (const std::size_t size : {2, 3, 32, 256}) sums.push_back(one_by_one(in_groups(terms, size)));
  Floats strided(1024), tree = terms;
  for (std::size_t i = 0; i < terms.size(); ++i) strided[i % strided.size()] += terms[i];
  while (tree.size() > 1) tree = in_groups(tree, 2);
  std::shuffle(terms.begin(), terms.end(), std::mt19937(static_cast<unsigned>(terms.size())));
  sums.insert(sums.end(), {one_by_one(strided), tree[0], one_by_one(terms)});
  return sums;
}

/// As the matcher works it out, for the sum of `terms` from a call that was given `input`.
double allowed_for(const Floats& terms, double magnitude, const Floats& input) {
  const std::vector<double> exact = {std::accumulate(terms.begin(), terms.end(), 0.0)};
  const Sum sum{terms.size(), magnitude, std::numeric_limits<float>::epsilon()};
  const Numbers inputs[] = {numbers_of(input)}, expected = numbers_of(exact);
  const Closeness closeness = closeness_of_known_sum(inputs[0].type, sum, expected, inputs)
                                  .value_or(closeness_of_sums(inputs[0].type, sum, expected, inputs));
  return closeness.absolute + closeness.relative * std::abs(exact[0]);
}

void expect_every_order_passes(const Floats& terms, const Floats& input) {
  const double exact = std::accumulate(terms.begin(), terms.end(), 0.0);
  const double largest = std::abs(std::ranges::max(terms, {}, [](float term) { return std::abs(term); }));
  const double allowed = allowed_for(terms, largest, input);
  for (const float sum : sums_in_many_orders(terms)) EXPECT_NEAR(sum, exact, allowed);
}

TEST(SumTolerance, EveryOrderPasses) {
  Random random(2);
  const std::function<double(std::size_t)> kinds[] = {
      [](auto) { return 0.1; },
      [](auto) { return -7e-12; },
      [](auto i) { return i % 2 == 0 ? 0.1 : 0.7; },
      [](auto i) { return 0.01 * (i % 100); },
      [](auto i) { return 1e9 * i; },
      [](auto i) { return 1.0 / (i + 1); },
      [&](auto) { return random.fraction(); },
      [&](auto) { return 2 * random.fraction() - 1; },
      [&](auto) { return std::pow(10, -6 * random.fraction()); }};
  for (const std::size_t count : {1, 7, 1000, 10'000, 300'007}) {
    for (const auto& kind : kinds) {
      SCOPED_TRACE(testing::Message() << count << " terms of kind " << &kind - kinds);
      const Floats input = made_by(count, kind);
      expect_every_order_passes(input, input);
      expect_every_order_passes(made_by(count, [&](auto i) { return input[i] * input[i]; }), input);
    }
  }
}

TEST(SumTolerance, PeriodicTermsPassAtAnyStride) {
  std::vector<Floats> patterns = {
      {0.1F, 0.9F}, {0.2F, 0.4F, 0.6F, 0.8F}, {0.3F, -0.1F}, {0.7F, -0.3F, -0.4F}};
  for (const std::size_t period : {3, 10, 11, 12, 100, 255})
    patterns.push_back(made_by(period, [&](auto i) { return 1.0 * i / period; }));
  for (const Floats& pattern : patterns) {
    const Floats terms = made_by(100'000, [&](auto i) { return pattern[i % pattern.size()]; });
    const double exact = std::accumulate(terms.begin(), terms.end(), 0.0),
                 allowed = allowed_for(terms, 1, terms);
    EXPECT_LT(allowed, 100 * 0.5) << "a hundred dropped terms must fail";
    for (const std::size_t stride : {2, 3, 4, 5, 9, 11, 12, 20, 32, 33, 96, 100, 128, 1000, 1024}) {
      Floats lanes(stride);
      for (std::size_t i = 0; i < terms.size(); ++i) lanes[i % stride] += terms[i];
      EXPECT_NEAR(one_by_one(lanes), exact, allowed) << "period " << pattern.size() << ", stride " << stride;
    }
  }
}

TEST(SumTolerance, DroppedTermsAndZerosFail) {
  Random random(3);
  const Floats positive = made_by(1'000'003, [&](auto) { return random.fraction(); });
  const Floats mixed = made_by(1'000'003, [&](auto i) { return 2 * positive[i] - 1; });
  const Floats tenths(10'000, 0.1F), ones(1'000'000, 1), tiny(1000, 1e-9F);
  EXPECT_LT(allowed_for(positive, 1, positive), 80 * 0.5);
  EXPECT_LT(allowed_for(mixed, 1, mixed), 0.5);
  EXPECT_LT(allowed_for(tenths, 0.1, tenths), 2 * 0.1);
  EXPECT_LT(allowed_for(ones, 1, ones), 1);
  EXPECT_LT(allowed_for(tiny, 1, tiny), 1e-9);
  EXPECT_LT(allowed_for(Floats(1000, 1e-18F), 1, tiny), 1e-18);
}

}  // namespace
}  // namespace cugrade::testkit
