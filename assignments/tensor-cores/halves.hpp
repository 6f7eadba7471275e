#pragma once

#include <bit>
#include <cstdint>
#include <cugrade/test.hpp>
#include <vector>

struct Half {
  std::uint16_t bits;
};

/// For whole numbers up to 2048, which a half holds exactly.
inline cugrade::Buffer<Half> as_halves(const std::vector<int>& numbers, int columns) {
  std::vector<Half> halves;
  for (const int number : numbers) {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(number));
    const std::uint32_t magnitude = number == 0 ? 0 : ((bits & 0x7fffffff) >> 13) - ((127 - 15) << 10);
    halves.push_back({static_cast<std::uint16_t>((bits >> 16 & 0x8000) | magnitude)});
  }
  return cugrade::input(halves, columns);
}

/// Whole numbers add up exactly in a float, in any order. In a half they do not.
struct HalfProduct {
  HalfProduct(std::vector<int> left, std::vector<int> right, int inner_side)
      : a(std::move(left)), b(std::move(right)), inner(inner_side), columns(b.size() / inner) {
    const int rows = a.size() / inner;
    c = cugrade::output<float>({rows, columns});
    cugrade::call_on_device("product", as_halves(a, inner), as_halves(b, columns), c, rows, inner, columns);
  }

  float expected_at(std::size_t index) const {
    int sum = 0;
    for (int k = 0; k < inner; ++k) sum += a[index / columns * inner + k] * b[k * columns + index % columns];
    return sum;
  }

  void expect_all() const {
    std::vector<float> expected;
    while (expected.size() < c.size()) expected.push_back(expected_at(expected.size()));
    EXPECT_THAT(c, cugrade::Equals(expected));
  }

  std::vector<int> a, b;
  int inner, columns;
  cugrade::Buffer<float> c = cugrade::output<float>(0);
};

inline HalfProduct random_product(int rows, int inner, int columns) {
  return {cugrade::random<int>(rows * inner, -9, 60), cugrade::random<int>(inner * columns, -9, 60), inner};
}
