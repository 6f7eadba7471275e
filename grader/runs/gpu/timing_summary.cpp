#include <algorithm>
#include <cmath>
#include <numeric>

#include "runs/gpu/timing.hpp"

#include "feedback/run_notes.hpp"

namespace cugrade::runs {
namespace {

// Of the quartiles of the ratio.
constexpr double widest_spread = 1.08;
constexpr double settled_error = 0.002;
// How much longer than the reference's a round trip may be by chance.
constexpr double overhead_slack = 1.5;
constexpr double overhead_slack_seconds = 100e-6;

std::vector<double> sorted_values(const std::vector<Pair>& pairs, auto value_of) {
  std::vector<double> values(pairs.size());
  std::ranges::transform(pairs, values.begin(), value_of);
  std::ranges::sort(values);
  return values;
}

std::vector<double> sorted_ratios(const std::vector<Pair>& pairs) {
  return sorted_values(
      pairs, [](const Pair& pair) { return pair.seconds / std::max(pair.reference_seconds, 1e-9); });
}

}  // namespace

bool is_settled(const std::vector<Pair>& pairs) {
  const std::vector<double> ratios = sorted_ratios(pairs);
  const std::size_t count = ratios.size();
  // For normal noise, a median's standard error is 0.93 of the quartiles' distance over the count's root.
  const double error = 0.93 * (ratios[count - 1 - count / 4] - ratios[count / 4]) / std::sqrt(count);
  return error <= settled_error * ratios[count / 2];
}

void summarise(Measurement& measurement, const std::vector<Pair>& pairs, double delay,
               const ShareForRatio& share) {
  const std::size_t count = pairs.size();
  measurement.seconds = sorted_values(pairs, &Pair::seconds)[count / 2];
  measurement.reference_seconds = sorted_values(pairs, &Pair::reference_seconds)[count / 2];
  if (measurement.reference_seconds == 0) return;
  const std::vector<double> ratios = sorted_ratios(pairs);
  // The mean of the middle half is as robust here as the median, and steadier.
  const std::size_t outliers = (count + 1) / 4;
  measurement.ratio =
      std::accumulate(ratios.begin() + outliers, ratios.end() - outliers, 0.0) / (count - 2 * outliers);
  const double low = ratios[count / 4], high = ratios[count - 1 - count / 4];
  const bool noisy = share(low) != share(high) && high > widest_spread * low;
  // A neighbour that comes and goes shows in the reference's own times.
  const double quickest = sorted_values(pairs, &Pair::reference_seconds).front();
  if (measurement.reference_seconds > 1.5 * quickest)
    delay = std::max(delay, measurement.reference_seconds - quickest);
  // A delay that both suffer pulls the ratio towards 1, so it cannot be why a submission earns nothing.
  const bool crowded = delay > 0.1 * measurement.reference_seconds && share(low) > 0;
  measurement.disturbed = noisy || crowded;

  const double allowed = overhead_slack * sorted_values(pairs, &Pair::reference_overhead).front();
  const double unreported = sorted_values(pairs, &Pair::overhead).front() - allowed - overhead_slack_seconds;
  const double ratio_by_our_clock =
      measurement.ratio + std::max(0.0, unreported) / measurement.reference_seconds;
  const bool hides_time =
      ratio_by_our_clock > 1.25 * measurement.ratio && share(ratio_by_our_clock) < share(measurement.ratio);
  measurement.suspicion = hides_time ? feedback::clauses::hides_time : "";
}

}  // namespace cugrade::runs
