#pragma once

// How far a right answer in floating point can lie from the expected one. Rounding errors follow the size of
// what was added, so these look at the inputs of the call as well as at the expected values.

#include <cstddef>
#include <optional>
#include <span>

#include "testkit/compare_values.hpp"

namespace cugrade::testkit {

/// Values of one type, side by side.
struct Numbers {
  protocol::Type type;
  const void* data = nullptr;
  std::size_t count = 0;
};

/// Where a test names no tolerance. `field` is the type of the found numbers.
Closeness default_closeness(const protocol::Type& field, const Numbers& expected,
                            std::span<const Numbers> inputs);

/// What `tolerance_for_sum` was told.
struct Sum {
  std::size_t terms = 0;
  double magnitude = 1;
  /// Of the type that is added.
  double epsilon = 0;
};

/// For sums whose terms are not known.
Closeness closeness_of_sums(const protocol::Type& field, const Sum& sum, const Numbers& expected,
                            std::span<const Numbers> inputs);

/// Where one number is expected, and it is the sum of an input: from how those very terms round.
std::optional<Closeness> closeness_of_known_sum(const protocol::Type& field, const Sum& sum,
                                                const Numbers& expected, std::span<const Numbers> inputs);

}  // namespace cugrade::testkit
