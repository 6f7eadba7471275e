#include "checks/metrics.hpp"

#include <algorithm>
#include <map>

#include "feedback/efficiency.hpp"
#include "support/text.hpp"

namespace cugrade::checks {
namespace {

using protocol::LineCounts;

constexpr double sector_bytes = 32;
constexpr double lanes_per_warp = 32;
/// What 32 consecutive floats take.
constexpr double coalesced_sectors = 4;
constexpr std::size_t most_blamed_lines = 3;

constexpr std::uint64_t LineCounts::*line_totals[] = {
    &LineCounts::warp_instructions,   &LineCounts::active_lanes,          &LineCounts::global_load_requests,
    &LineCounts::global_load_sectors, &LineCounts::global_store_requests, &LineCounts::global_store_sectors,
    &LineCounts::ideal_sectors,       &LineCounts::shared_requests,       &LineCounts::bank_conflicts,
    &LineCounts::global_atomics,      &LineCounts::shared_atomics};

/// A metric is a sum of amounts over a sum of occasions, or just the first sum.
struct Share {
  double amount = 0;
  double occasions = 0;
};

bool is_a_total(Metric metric) {
  return metric == Metric::global_bytes || metric == Metric::global_atomics ||
         metric == Metric::shared_atomics;
}

Share share_of(Metric metric, const LineCounts& line) {
  const auto sum = [](double one, double other) { return one + other; };
  const double sectors = sum(line.global_load_sectors, line.global_store_sectors);
  switch (metric) {
    case Metric::sectors_per_request:
      // A warp of float4s cannot do with fewer than 16 sectors, so it counts as four requests.
      return {sectors, std::max(sum(line.global_load_requests, line.global_store_requests),
                                line.ideal_sectors / coalesced_sectors)};
    case Metric::bank_conflicts:
      return {sum(line.bank_conflicts, 0), sum(line.shared_requests, 0)};
    case Metric::global_bytes:
      return {sectors * sector_bytes};
    case Metric::global_atomics:
      return {sum(line.global_atomics, 0)};
    case Metric::shared_atomics:
      return {sum(line.shared_atomics, 0)};
    case Metric::idle_lanes:
      break;
  }
  return {line.warp_instructions * lanes_per_warp - line.active_lanes,
          line.warp_instructions * lanes_per_warp};
}

double value_of(Metric metric, Share share) {
  return is_a_total(metric) || share.occasions == 0 ? share.amount : share.amount / share.occasions;
}

Finding finding_at(Metric metric, const LineCounts& line) {
  return feedback::finding_for(metric, value_of(metric, share_of(metric, line)), line);
}

}  // namespace

void Profile::add(const protocol::RuntimeReport& report) {
  launches_ += report.launches;
  warp_instructions_ += report.warp_instructions;
  std::map<std::pair<std::string, int>, LineCounts> merged;
  for (const auto* counts : {&std::as_const(lines_), &report.counts}) {
    for (const LineCounts& line : *counts) {
      LineCounts& sum = merged[{line.where.file, line.where.line}];
      sum.where = {printable(shortened(line.where.file, 300)), line.where.line};
      for (const auto total : line_totals) sum.*total += line.*total;
    }
  }
  lines_.clear();
  for (auto& [place, line] : merged) lines_.push_back(std::move(line));
}

bool Profile::is_whole() const {
  std::uint64_t counted_instructions = 0;
  for (const LineCounts& line : lines_) counted_instructions += line.warp_instructions;
  return counted_instructions == warp_instructions_;
}

double Profile::measure(Metric metric) const {
  Share whole;
  for (const LineCounts& line : lines_) {
    const Share share = share_of(metric, line);
    whole = {whole.amount + share.amount, whole.occasions + share.occasions};
  }
  return value_of(metric, whole);
}

std::vector<Finding> Profile::blame(Metric metric, double limit) const {
  const auto excess = [&](const LineCounts& line) {
    const Share share = share_of(metric, line);
    return share.amount - limit * share.occasions;
  };
  std::vector<LineCounts> ranked = lines_;
  std::ranges::stable_sort(ranked, std::greater(), excess);
  std::vector<Finding> findings;
  for (const LineCounts& line : ranked) {
    if (findings.size() == most_blamed_lines ||
        (!findings.empty() && excess(line) < excess(ranked.front()) / 2))
      break;
    findings.push_back(finding_at(metric, line));
  }
  return findings;
}

std::vector<Finding> Profile::slow_patterns() const {
  // Twice the least that is possible, in each case.
  constexpr std::pair<Metric, double> plainly_slow[] = {{Metric::sectors_per_request, 2 * coalesced_sectors},
                                                        {Metric::bank_conflicts, 1}};
  std::vector<Finding> findings;
  for (const LineCounts& line : lines_) {
    for (const auto& [metric, threshold] : plainly_slow) {
      if (line.where.line == 0 || value_of(metric, share_of(metric, line)) < threshold) continue;
      findings.push_back(finding_at(metric, line));
    }
  }
  return findings;
}

}  // namespace cugrade::checks
