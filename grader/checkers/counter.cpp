#include "checkers/counter.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

namespace cugrade::emulator {

void Counter::launch_started(const std::string& kernel_name) {
  if (kernel_name != kernel_name_) recent_ = {};
  kernel_name_ = kernel_name;
}

[[gnu::noinline]] std::size_t Counter::index_of(const SourceLine* line) {
  const auto [entry, is_new] = indices_.try_emplace({kernel_name_, line}, counts_.size());
  if (is_new) counts_.push_back({.kernel = kernel_name_, .where = *line});
  return entry->second;
}

protocol::LineCounts& Counter::counts_of(const SourceLine* line) {
  Recent& recent = recent_[line->line % recent_.size()];
  if (recent.line != line) [[unlikely]]
    recent = {line, index_of(line)};
  return counts_[recent.index];
}

void Counter::executing(const Actor& actor, std::span<const LineCount> lines) {
  const std::uint64_t lanes = actor.lanes == all_lanes ? warp_size : std::popcount(actor.lanes);
  for (const LineCount& run : lines) {
    protocol::LineCounts& counts = counts_of(run.line != nullptr ? run.line : actor.line);
    counts.warp_instructions += run.instructions;
    counts.active_lanes += run.instructions * lanes;
  }
}

void Counter::accessed(const MemoryAccess& access, Footprint& footprint) {
  const bool is_shared = access.space == Space::shared;
  if (!is_shared && access.space != Space::global) return;
  protocol::LineCounts& counts = counts_of(access.actor.line);
  if (access.kind == AccessKind::atomic) {
    (is_shared ? counts.shared_atomics : counts.global_atomics) += std::popcount(access.actor.lanes);
  } else if (is_shared) {
    ++counts.shared_requests;
    counts.bank_conflicts += footprint.bank_conflicts();
  } else {
    const bool is_load = access.kind == AccessKind::load;
    ++(is_load ? counts.global_load_requests : counts.global_store_requests);
    (is_load ? counts.global_load_sectors : counts.global_store_sectors) += footprint.sectors();
    counts.ideal_sectors += footprint.ideal_sectors();
  }
}

void Counter::accessed_asynchronously(const MemoryAccess& access, Footprint& footprint) {
  if (access.purpose == Purpose::copy_started && access.bulk_source == 0) return accessed(access, footprint);
  // The pieces of a source are contiguous, so they count as the requests of a warp that reads words.
  if (access.purpose != Purpose::copy_source || footprint.first() % sector_bytes != 0) return;
  protocol::LineCounts& counts = counts_of(access.actor.line);
  if (counts.global_load_requests == 0 || footprint.first() % (4 * warp_size) == 0)
    ++counts.global_load_requests;
  ++counts.global_load_sectors;
  ++counts.ideal_sectors;
}

void Counter::take_over_from(std::span<const Counter* const> deputies) {
  std::vector<std::tuple<std::uint64_t, std::size_t, const SourceLine*, const Counter*>> parts;
  for (const Counter* deputy : deputies) {
    for (const auto& [key, index] : deputy->indices_)
      parts.emplace_back(deputy->first_blocks_[index], index, key.second, deputy);
  }
  std::ranges::sort(parts);
  for (const auto& [block, index, line, deputy] : parts) {
    const auto add = [](auto& sum, const auto& part) {
      if constexpr (std::is_integral_v<std::remove_reference_t<decltype(sum)>>) sum += part;
    };
    const auto sums = protocol::LineCounts::members(counts_of(line));
    std::apply([&](const auto&... part) { std::apply([&](auto&... sum) { (add(sum, part), ...); }, sums); },
               protocol::LineCounts::members(deputy->counts_[index]));
  }
}

std::vector<protocol::LineCounts> Counter::take() {
  indices_.clear();
  recent_ = {};
  return std::exchange(counts_, {});
}

}  // namespace cugrade::emulator
