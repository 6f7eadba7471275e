#include "checkers/race_judge.hpp"

#include <algorithm>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {
namespace {

constexpr std::size_t most_conflicts = 10'000;

AccessKind kind_of(const Visit& visit) {
  if (visit.role == Role::atomic) return AccessKind::atomic;
  return visit.role == Role::read || visit.role == Role::flag_read ? AccessKind::load : AccessKind::store;
}

/// Only too narrow a scope makes two atomics conflict.
bool is_between_atomics(const Conflict& conflict) {
  return conflict.earlier.role == Role::atomic && conflict.later.role == Role::atomic;
}

}  // namespace

void RaceJudge::launch_started(const Kernel& kernel) {
  stored_values_.assign(kernel.instruction_count, {});
  known_.clear();
  recent_ = {};
  blocks_with_stale_flags_.clear();
}

void RaceJudge::note_global_store(const MemoryAccess& access, Lanes lanes) {
  using enum StoredValue::State;
  StoredValue& value = stored_values_[access.actor.instruction];
  if (value.state == several) return;
  if (value.state == none) value = {access.elements == 1 ? one : several, access.stored(first_lane(lanes))};
  for (const unsigned lane : each_lane(lanes)) {
    if (access.stored(lane) != value.bits) value.state = several;
  }
}

void RaceJudge::note_signal(std::uint32_t block, bool is_news) {
  if (is_news) {
    blocks_with_stale_flags_.erase(block);
  } else if (blocks_with_stale_flags_.size() < most_conflicts) {
    blocks_with_stale_flags_.insert(block);
  }
}

void RaceJudge::add(const Conflict& conflict) {
  const Key key{conflict.earlier.code, conflict.later.code, conflict.is_silent};
  if (std::exchange(recent_, key) == key || conflicts_.size() >= most_conflicts) return;
  if (known_.insert(key).second) conflicts_.push_back(conflict);
}

bool RaceJudge::is_idiom(const Conflict& conflict, bool knows_all_stores) {
  const Visit &earlier = conflict.earlier, &later = conflict.later;
  // What a library does within one call is its own affair. But a plain access to global memory is to the
  // caller's data, as in cuda::std::swap, and so is an atomicAdd_block.
  const auto is_plain = [](const Visit& visit) {
    return visit.role == Role::read || writes_data(visit.role);
  };
  const bool is_callers = conflict.space == Space::global &&
                          ((is_plain(earlier) && is_plain(later)) || is_between_atomics(conflict));
  if (earlier.code->in_library && later.code->in_library && earlier.line == later.line && !is_callers)
    return true;
  if (earlier.line->line == 0 || later.line->line == 0) return true;
  if (conflict.is_under_a_lock) return false;

  const bool reads_first = earlier.role == Role::read;
  if (!reads_first && later.role != Role::read) return false;
  const Visit &read = reads_first ? earlier : later, &update = reads_first ? later : earlier;
  // A look before an update: it only decides whether to try, or seeds a compare-and-swap loop.
  const bool is_a_look = !flow_.uses_of(*read.code).is_stored && flow_.reaches(*read.code, *update.code);
  if (update.role == Role::atomic) return is_a_look;
  // Marking, as in a breadth-first search or a sieve: whoever comes first, the mark is the same.
  return is_a_look && knows_all_stores && conflict.space == Space::global &&
         stored_values_[update.code->id].state == StoredValue::State::one;
}

bool RaceJudge::has_only_idioms() {
  return std::ranges::all_of(std::exchange(conflicts_, {}),
                             [this](const Conflict& conflict) { return is_idiom(conflict, false); });
}

void RaceJudge::launch_ended() {
  std::stable_partition(conflicts_.begin(), conflicts_.end(),
                        [](const Conflict& one) { return !one.is_silent; });
  for (const Conflict& conflict : conflicts_) {
    if (is_idiom(conflict, true)) continue;
    const auto involves = [&](const std::set<const SourceLine*>& lines) {
      return lines.contains(conflict.earlier.line) || lines.contains(conflict.later.line);
    };
    // One missing barrier makes many pairs of lines race.
    const bool is_repeat = involves(reported_lines_) || (conflict.is_silent && involves(noted_lines_));
    for (const SourceLine* line : {conflict.earlier.line, conflict.later.line}) {
      const bool is_new = (conflict.is_silent ? noted_lines_ : reported_lines_).insert(line).second;
      if (is_new && !conflict.is_silent) casebook_.note_race_at(*line);
    }
    if (!is_repeat) report(conflict);
  }
  conflicts_.clear();
}

fact::Race::Pattern RaceJudge::pattern_of(const Conflict& conflict, bool is_update) const {
  using Pattern = fact::Race::Pattern;
  const Visit &earlier = conflict.earlier, &later = conflict.later;
  const bool is_same_block = earlier.block == later.block;
  if (conflict.is_in_flight) return Pattern::copy_in_flight;
  if (is_between_atomics(conflict)) return Pattern::block_atomics;
  if (conflict.is_under_a_lock) return Pattern::unfenced_lock;
  const Visit& writer = writes_data(earlier.role) ? earlier : later;
  const bool is_read = earlier.role == Role::read || later.role == Role::read;
  if (is_read && !is_same_block && blocks_with_stale_flags_.contains(writer.block))
    return Pattern::stale_flag;
  if (conflict.has_acquired && writes_data(earlier.role) && (!is_same_block || is_update))
    return Pattern::unfenced_signal;
  if (kind_of(earlier) == AccessKind::store && kind_of(later) == AccessKind::store)
    return Pattern::two_writes;
  if (!is_same_block) return Pattern::between_blocks;
  if (is_update) return Pattern::update;
  return earlier.warp == later.warp ? Pattern::within_a_warp : Pattern::between_warps;
}

void RaceJudge::report(const Conflict& conflict) {
  std::pair here{conflict.later, conflict.later_lane}, there{conflict.earlier, conflict.earlier_lane};
  if (kind_of(there.first) == AccessKind::load) std::swap(here, there);
  const auto who = [&](const std::pair<Visit, unsigned>& side) {
    return casebook_.identify({side.first.block, side.first.warp * warp_size + side.second});
  };
  const SourceLine &line = *here.first.line, &other_line = *there.first.line;
  const std::uint32_t size = conflict.later.element_size;
  const auto [element, tag] = casebook_.locate(conflict.space, conflict.address / size * size, size);
  const fact::Race race{pattern_of(conflict, line == other_line),
                        element,
                        who(here),
                        access_of(kind_of(here.first)),
                        who(there),
                        access_of(kind_of(there.first)),
                        other_line};
  casebook_.add({.kind = FindingKind::race, .where = line, .what = race, .is_doubtful = conflict.is_silent},
                tag);
}

}  // namespace cugrade::emulator
