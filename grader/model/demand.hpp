#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "protocol/estimate.hpp"

namespace cugrade::model {

using protocol::Limit;
using protocol::Remedy;

/// For how many cycles some work keeps each part of the card busy.
struct Demand {
  std::array<double, protocol::limit_count> cycles{};

  double& operator[](Limit limit) { return cycles[static_cast<std::size_t>(limit)]; }
  double operator[](Limit limit) const { return cycles[static_cast<std::size_t>(limit)]; }

  void add(const Demand& other, double times = 1) {
    for (std::size_t i = 0; i < cycles.size(); ++i) cycles[i] += times * other.cycles[i];
  }

  /// How long the parts from `first` to `last` take side by side: a little longer than the busiest.
  double together(Limit first, Limit last) const {
    double sum = 0;
    for (auto i = static_cast<std::size_t>(first); i <= static_cast<std::size_t>(last); ++i)
      sum += std::pow(cycles[i], 6);
    return std::pow(sum, 1.0 / 6);
  }
  double within_a_multiprocessor() const { return together(Limit::issue, Limit::link_to_l2); }
};

/// How long waiting and working take where they overlap only as chance has it. The power fits the benchmarks
/// read/ and copy/ at all occupancies. `counted_twice` is work that is a part of the waiting.
inline double overlapped(double waiting, double working, double counted_twice = 0) {
  constexpr double power = 1.9;
  const double others = std::max(0.0, std::pow(working, power) - std::pow(counted_twice, power));
  return std::max(working, std::pow(std::pow(waiting, power) + others, 1 / power));
}

/// A time, for each place that a load which misses L1 might be served from. Which it is shows only once the
/// whole launch is known.
struct Times {
  double from_dram = 0;
  double from_l2 = 0;
  double from_l1 = 0;

  Times operator+(const Times& other) const {
    return {from_dram + other.from_dram, from_l2 + other.from_l2, from_l1 + other.from_l1};
  }
  Times operator+(double cycles) const { return *this + Times{cycles, cycles, cycles}; }
  Times operator*(double factor) const { return {from_dram * factor, from_l2 * factor, from_l1 * factor}; }
  Times operator-(const Times& other) const { return *this + other * -1; }

  void raise_to(const Times& other) {
    from_dram = std::max(from_dram, other.from_dram);
    from_l2 = std::max(from_l2, other.from_l2);
    from_l1 = std::max(from_l1, other.from_l1);
  }
  double with_dram_share(double share) const { return from_l2 + share * (from_dram - from_l2); }
};

}  // namespace cugrade::model
