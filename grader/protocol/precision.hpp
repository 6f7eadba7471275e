#pragma once

#include <cstring>
#include <string>
#include <string_view>

namespace cugrade::protocol {

/// The size of a double for a float's, and the reverse.
constexpr std::size_t other_precision(std::size_t size) { return sizeof(float) + sizeof(double) - size; }

/// Poison stays poison, so that an element which was never written can still be told.
template <class From, class To>
std::string converted(std::string_view numbers) {
  const std::string poison(sizeof(From), '\xff');
  std::string result(numbers.size() / sizeof(From) * sizeof(To), '\xff');
  for (std::size_t i = 0; i < numbers.size() / sizeof(From); ++i) {
    if (numbers.substr(i * sizeof(From), sizeof(From)) == poison) continue;
    From number{};
    std::memcpy(&number, numbers.data() + i * sizeof(From), sizeof number);
    const auto nearest = static_cast<To>(number);
    std::memcpy(result.data() + i * sizeof(To), &nearest, sizeof nearest);
  }
  return result;
}

/// Elements of size `from` as elements of size `to`. If those differ, they are floats and doubles.
inline std::string in_precision(std::string_view numbers, std::size_t from, std::size_t to) {
  if (from == to) return std::string(numbers);
  return from < to ? converted<float, double>(numbers) : converted<double, float>(numbers);
}

}  // namespace cugrade::protocol
