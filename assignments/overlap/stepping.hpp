#pragma once

#include <cugrade/test.hpp>
#include <vector>

inline void expect_steps(const std::vector<int>& numbers) {
  std::vector<int> expected(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    for (unsigned x = numbers[i]; x > 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) ++expected[i];
  }
  auto steps = cugrade::output<int>(numbers.size());
  cugrade::call("count_steps", cugrade::input(numbers), steps, static_cast<int>(numbers.size()));
  EXPECT_THAT(steps, cugrade::Equals(expected));
}

inline void expect_steps_of(int count, int largest) { expect_steps(cugrade::random<int>(count, 2, largest)); }
