#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "protocol/invocation.hpp"

namespace cugrade::testkit {

/// Calls `visit` with a zero of the C++ type that this number type stands for.
template <class Visit>
auto with_number_type(const protocol::Type& type, Visit visit) {
  const bool is_signed = type.kind == protocol::TypeClass::signed_integer;
  if (type.kind == protocol::TypeClass::floating)
    return type.size == sizeof(float) ? visit(0.0F) : visit(0.0);
  if (type.size == 1) return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
  if (type.size == 2) return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
  if (type.size == 4) return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
  return is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
}

/// Exact for every number type.
long double number_at(const protocol::Type& type, const void* data, std::size_t index = 0);

/// The bytes of the nearest number of this type.
std::string number_as(const protocol::Type& type, long double value);

/// SplitMix64: the same numbers from a seed with every compiler and library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t value = state_ += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }
  /// From 0 up to 1, and still below 1 as a float.
  double fraction(int bits = 53) {
    const std::uint64_t whole = next() >> (64 - bits);
    // More hosts can convert a vector of narrow integers.
    return (bits < 32 ? static_cast<std::int32_t>(whole) * 1.0 : static_cast<std::int64_t>(whole) * 1.0) /
           (1LL << bits);
  }

 private:
  std::uint64_t state_;
};

/// Integers include `high`.
void fill_uniformly(const protocol::Type& type, void* data, std::size_t count, double low, double high,
                    Random& random);

}  // namespace cugrade::testkit
