#include "testkit/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace cugrade::testkit {

long double number_at(const protocol::Type& type, const void* data, std::size_t index) {
  return with_number_type(type, [&](auto number) {
    std::memcpy(&number, static_cast<const char*>(data) + index * sizeof number, sizeof number);
    return static_cast<long double>(number);
  });
}

std::string number_as(const protocol::Type& type, long double value) {
  return with_number_type(type, [&](auto number) {
    using Range = std::numeric_limits<decltype(number)>;
    if (Range::is_integer)
      value = std::isnan(value) ? 0 : std::clamp<long double>(value, Range::min(), Range::max());
    number = static_cast<decltype(number)>(value);
    return std::string(reinterpret_cast<const char*>(&number), sizeof number);
  });
}

#ifdef __x86_64__
[[gnu::flatten, gnu::target_clones("default", "avx2", "avx512f")]]
#endif
void fill_uniformly(const protocol::Type& type, void* data, std::size_t count, double low, double high,
                    Random& random) {
  with_number_type(type, [&](auto zero) {
    using Number = decltype(zero);
    using Range = std::numeric_limits<Number>;
    std::generate_n(static_cast<Number*>(data), count, [&] {
      if constexpr (Range::is_integer) {
        return static_cast<Number>(
            low + static_cast<double>(static_cast<std::uint64_t>(random.fraction() * (high - low + 1))));
      } else {
        return static_cast<Number>(low + random.fraction(Range::digits) * (high - low));
      }
    });
  });
}

}  // namespace cugrade::testkit
