#include "testkit/tolerances.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <vector>

#include "testkit/numbers.hpp"

namespace cugrade::testkit {
namespace {

constexpr std::size_t sample_count = 1024;

/// Calls `visit` with a span of the numbers in their own type.
auto with_span(const Numbers& numbers, auto visit) {
  return with_number_type(numbers.type, [&](auto zero) {
    return visit(std::span(static_cast<const decltype(zero)*>(numbers.data), numbers.count));
  });
}

/// The different sizes among some of the numbers, rising, without 0 and infinity. A value that stands for "no
/// path" or the like counts once, however often it occurs.
std::vector<double> sampled_sizes(const Numbers& numbers) {
  std::vector<double> sizes;
  Random random(numbers.count);
  for (std::size_t i = 0; i < std::min(numbers.count, sample_count); ++i) {
    const std::size_t index = numbers.count <= sample_count ? i : random.next() % numbers.count;
    const double size = std::abs(static_cast<double>(number_at(numbers.type, numbers.data, index)));
    if (size > 0 && std::isfinite(size)) sizes.push_back(size);
  }
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

double largest_size(const Numbers& numbers) {
  return with_span(numbers, [](auto values) {
    double largest = 0;
    for (const double value : values) {
      if (std::abs(value) > largest && std::isfinite(value)) largest = std::abs(value);
    }
    return largest;
  });
}

/// The largest size. Above 1, it is not far above most of the others, which a few huge values must not hide.
double size_of(const Numbers& numbers) {
  const std::vector<double> sizes = sampled_sizes(numbers);
  // A sample can miss a lone peak.
  if (sizes.empty() || sizes.back() < 0.5) return std::min(largest_size(numbers), 1.0);
  return std::min(sizes.back(), std::max(1.0, 16 * sizes[sizes.size() / 10]));
}

/// Of each input; 1 where there are no numbers to go by.
std::vector<double> sizes_of(std::span<const Numbers> inputs) {
  std::vector<double> sizes;
  for (const Numbers& input : inputs) {
    const double size = input.type.is_number() ? size_of(input) : 1;
    if (size > 0) sizes.push_back(size);
  }
  if (sizes.empty()) sizes.push_back(1);
  return sizes;
}

/// Whether their rounding errors may all point one way, as those of equal terms do.
bool may_round_alike(std::span<const Numbers> inputs, const Numbers& expected, double epsilon) {
  bool has_floats = false, all_whole = true;
  const auto is_whole = [](double size) { return size == std::floor(size); };
  for (const Numbers& input : inputs) {
    if (input.type.kind != protocol::TypeClass::floating) continue;
    const std::vector<double> sizes = sampled_sizes(input);
    if (2 * sizes.size() > sample_count) return false;
    has_floats = true;
    all_whole = all_whole && std::ranges::all_of(sizes, is_whole);
  }
  const bool is_exact = all_whole && std::ranges::all_of(sampled_sizes(expected), [&](double size) {
                          return is_whole(size) && size * epsilon < 2;
                        });
  return has_floats && !is_exact;
}

double absolute_part(const Sum& sum, double magnitude) {
  return 2 * sum.epsilon * (static_cast<double>(sum.terms) + 4) * magnitude;
}

/// A bound on the error of adding the terms one by one to a running total, which is the worst that a program
/// does. A term loses what does not fit the total's last place. Losses that lean one way add up, and the rest
/// grow as a random walk. Adding in groups first loses no more.
double running_error(auto term, auto end, double epsilon) {
  constexpr int exponents = 2200;
  std::vector<std::array<double, 2>> leanings(exponents);
  double total = 0, variance = 0, floor = 0, last_place = 0;
  int exponent = 0;
  for (; term != end; ++term) {
    const double value = *term;
    total += value;
    if (!std::isnormal(total)) continue;
    if (std::abs(total) < floor || std::abs(total) >= 2 * floor) {
      exponent = std::ilogb(total);
      floor = std::ldexp(1.0, exponent);
      last_place = floor * epsilon;
    }
    const double loss = value - std::rint(value / last_place) * last_place;
    leanings[exponent + exponents / 2][value < 0] += loss;
    variance += loss * loss;
  }
  double leaning = 0;
  for (const auto& [up, down] : leanings) leaning += std::abs(up) + std::abs(down);
  // The tenth is for a total that errs enough to reach a power of two early or late.
  return std::max(4.5 * std::sqrt(variance), 1.1 * leaning + 2.5 * std::sqrt(variance));
}

/// After how many terms the first few thousand repeat; 0 if they do not.
std::size_t period_of(auto terms) {
  constexpr std::size_t longest = 4096;
  for (std::size_t period = 1; period <= std::min(longest, terms.size() / 2); ++period) {
    const auto later = terms.subspan(period, std::min(2 * longest, terms.size() - period));
    if (std::equal(later.begin(), later.end(), terms.begin())) return period;
  }
  return 0;
}

/// Threads that stride over periodic terms each meet only some of the values, so losses that cancel in the
/// given order add up.
double strided_error(auto terms, double epsilon) {
  const std::size_t period = period_of(terms);
  if (period < 2) return 0;
  double worst = 0;
  std::vector<double> lane;
  for (const std::size_t stride : std::set<std::size_t>{2, 3, 4, 5, 6, 7, 8, 10, 16, 32, 64, 256, period}) {
    std::vector<double> totals;
    double error = 0;
    for (std::size_t first = 0; first < std::min(stride, terms.size()); ++first) {
      lane.clear();
      for (std::size_t i = first; i < terms.size(); i += stride) lane.push_back(terms[i]);
      error += running_error(lane.begin(), lane.end(), epsilon);
      totals.push_back(std::accumulate(lane.begin(), lane.end(), 0.0));
    }
    worst = std::max(worst, error + running_error(totals.begin(), totals.end(), epsilon));
  }
  return worst;
}

}  // namespace

Closeness default_closeness(const protocol::Type& field, const Numbers& expected,
                            std::span<const Numbers> inputs) {
  const double share = field.size == sizeof(float) ? 1e-6 : 1e-13;
  const double size = size_of(expected);
  double absolute = share * size;
  // Results smaller than an input may be what cancellation left, with that input's rounding. If they are near
  // that rounding or below it, they come from scaling instead.
  for (const double input : sizes_of(inputs)) {
    if (size == 0) absolute = std::max(absolute, share * input);
    if (share * input > size / 10) continue;
    absolute = std::max(absolute, std::min(share * std::min(input, std::max(1.0, 100 * size)), size / 250));
  }
  const double smallest = field.size == sizeof(float) ? std::numeric_limits<float>::denorm_min() : 0;
  return {field, std::max(absolute, 4 * smallest), 10 * share};
}

Closeness closeness_of_sums(const protocol::Type& field, const Sum& sum, const Numbers& expected,
                            std::span<const Numbers> inputs) {
  const double terms = static_cast<double>(sum.terms) + 4, size = size_of(expected);
  double absolute = absolute_part(sum, sum.magnitude);
  const bool magnitude_is_far_too_large =
      size > 0 && absolute > size / 100 && std::ranges::min(sizes_of(inputs)) < sum.magnitude / 100;
  if (magnitude_is_far_too_large) absolute = absolute_part(sum, std::min(size, sum.magnitude));
  const double worst = 0.3 * terms * sum.epsilon;
  // The square is for a total so large that it swallows the smallest terms.
  const double usual =
      2 * std::sqrt(terms) * sum.epsilon + std::min(worst, std::pow(terms * sum.epsilon / 4, 2));
  const double relative = may_round_alike(inputs, expected, sum.epsilon) ? std::max(worst, usual) : usual;
  return {field, absolute, std::min(relative, 0.5)};
}

std::optional<Closeness> closeness_of_known_sum(const protocol::Type& field, const Sum& sum,
                                                const Numbers& expected, std::span<const Numbers> inputs) {
  if (expected.count != 1) return std::nullopt;
  const auto wanted = static_cast<double>(number_at(expected.type, expected.data));
  for (const Numbers& input : inputs) {
    if (input.type.kind != protocol::TypeClass::floating || input.count != sum.terms) continue;
    const auto exact =
        with_span(input, [](auto terms) { return std::accumulate(terms.begin(), terms.end(), 0.0L); });
    const double base = absolute_part(sum, std::min(sum.magnitude, largest_size(input)));
    // The test's own sum may be rounded.
    const auto offset = static_cast<double>(std::abs(exact - wanted));
    if (!(offset <= base)) continue;
    const double running = with_span(input, [&](auto terms) {
      return std::max({running_error(terms.begin(), terms.end(), sum.epsilon),
                       running_error(terms.rbegin(), terms.rend(), sum.epsilon),
                       strided_error(terms, sum.epsilon)});
    });
    // Millions of terms can stall a running total, but half of a large sum is no answer.
    const double most = std::max(std::abs(wanted) / 2, base / sum.epsilon / 1000);
    return Closeness{field, base + offset + std::min(running, most), 2 * sum.epsilon};
  }
  return std::nullopt;
}

}  // namespace cugrade::testkit
