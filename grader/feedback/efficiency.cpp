#include "feedback/efficiency.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cugrade::feedback {
namespace {

using protocol::LineCounts;

std::string sector_message(const LineCounts& line) {
  const auto ratio = [](double sectors, double requests) { return requests == 0 ? 0 : sectors / requests; };
  const double per_load = ratio(line.global_load_sectors, line.global_load_requests);
  const double per_store = ratio(line.global_store_sectors, line.global_store_requests);
  return fmt::format(
      "a warp's {} on this line takes {:.3g} sectors of 32 bytes, but the data would fit in {:.3g}",
      per_store > per_load ? "store" : "load", std::max(per_load, per_store),
      ratio(line.ideal_sectors, static_cast<double>(line.global_load_requests) + line.global_store_requests));
}

}  // namespace

std::string quantity(Metric metric, double value) {
  switch (metric) {
    case Metric::sectors_per_request:
      return fmt::format("{:.4g} sectors per request", value);
    case Metric::bank_conflicts:
      return fmt::format("{:.4g} bank conflicts per request", value);
    case Metric::global_bytes:
      return fmt::format("{:.0f} bytes of global memory", value);
    case Metric::global_atomics:
      return fmt::format("{:.0f} global atomics", value);
    case Metric::shared_atomics:
      return fmt::format("{:.0f} shared atomics", value);
    case Metric::idle_lanes:
      break;
  }
  return fmt::format("{:.3g}% of the lanes idle", 100 * value);
}

Finding finding_for(Metric metric, double value, const LineCounts& line) {
  const auto finding = [&](FindingKind kind, const std::string& message, const char* hint) {
    return Finding{.kind = kind, .where = line.where, .message = message, .hint = hint};
  };
  switch (metric) {
    case Metric::sectors_per_request:
      return finding(
          FindingKind::uncoalesced, sector_message(line),
          "Let consecutive values of threadIdx.x reach consecutive addresses. Where the data must change "
          "order, pass it through a tile in shared memory.");
    case Metric::bank_conflicts:
      return finding(
          FindingKind::bank_conflict,
          fmt::format("a warp's shared-memory access on this line takes {:.3g} extra turns on average",
                      value),
          "Words that are a multiple of 32 apart share a bank. Add a column of padding to the tile, or let "
          "neighbouring threads use neighbouring words.");
    case Metric::global_bytes:
      return finding(FindingKind::memory_traffic, "this line moves " + quantity(metric, value),
                     "Load each value once for the block, and reuse it from shared memory or a register.");
    case Metric::global_atomics:
      return finding(
          FindingKind::too_many_atomics, "this line makes " + quantity(metric, value),
          "Combine the block's values in shared memory or by shuffles first, and update global memory once "
          "for each result.");
    case Metric::shared_atomics:
      return finding(FindingKind::too_many_atomics, "this line makes " + quantity(metric, value),
                     "Combine values in a register or by shuffles first.");
    case Metric::idle_lanes:
      break;
  }
  return finding(
      FindingKind::idle_lanes, "this line runs with " + quantity(metric, value),
      "Give the work to consecutive threads, so that whole warps take each branch, and make the block a "
      "multiple of 32 threads.");
}

std::string whole_run(const Bound& bound, std::uint64_t launches, double measured, double limit) {
  return fmt::format("The whole test, with {} launch{}, has {}. Allowed: {}{}.\n", launches,
                     launches == 1 ? "" : "es", quantity(bound.metric, measured),
                     quantity(bound.metric, limit),
                     bound.relative ? fmt::format(", which is {:g} times the reference", bound.at_most) : "");
}

Finding nothing_to_count() {
  return {.kind = FindingKind::no_kernel,
          .message = "no kernel ran, so there is nothing to count",
          .hint = "Compute the results in a kernel of your own."};
}

}  // namespace cugrade::feedback
