#include "checkers/barriers.hpp"

#include <algorithm>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {
namespace {

using Instead = fact::MissedBarrier::Instead;

/// The barrier behind cooperative groups may be reached from different places.
bool is_aligned(const Actor& actor) {
  const std::string_view opcode = actor.code->opcode;
  return opcode.starts_with("bar.") || opcode.find(".aligned") != opcode.npos;
}

bool holds_the_whole_block(const Actor& actor) {
  const Slot thread_count = actor.code->slots[3];
  return actor.state->row<std::uint32_t>(thread_count)[first_lane(actor.lanes)] == 0;
}

}  // namespace

void BarrierChecker::BlockState::clear() {
  for (std::vector<Deed>& of_warp : stores) of_warp.clear();
  stores_of_exited.clear();
  first_arrival.reset();
  first_waiting.reset();
  first_exit.reset();
}

void BarrierChecker::block_started(std::uint64_t block) { blocks_.open(block).clear(); }

void BarrierChecker::stored(const Actor& actor) {
  std::vector<Deed>& stores = blocks_[actor.block].stores[actor.warp];
  for (Deed& store : stores) {
    if (store.code != actor.code) continue;
    store.lanes |= actor.lanes;
    return;
  }
  stores.push_back({actor.code, actor.line, actor.warp, actor.lanes});
}

void BarrierChecker::exited(const Actor& actor) {
  BlockState& state = blocks_[actor.block];
  if (!state.first_exit) state.first_exit = {actor.code, actor.line, actor.warp, actor.lanes};
  for (const Deed& store : state.stores[actor.warp]) {
    const auto is_same = [&](const Deed& known) { return known.code == store.code; };
    if ((store.lanes & actor.lanes) != 0 &&
        std::none_of(state.stores_of_exited.begin(), state.stores_of_exited.end(), is_same)) {
      state.stores_of_exited.push_back({store.code, store.line, store.warp, store.lanes & actor.lanes});
    }
  }
}

void BarrierChecker::barrier_reached(const Actor& actor) {
  if (actor.line->line == 0 || !holds_the_whole_block(actor)) return;
  BlockState& state = blocks_[actor.block];
  const Deed arrival{actor.code, actor.line, actor.warp, actor.lanes};
  if (!state.first_waiting) state.first_waiting = arrival;
  if (!is_aligned(actor)) return;
  std::optional<Deed>& first = state.first_arrival;
  if (!first) first = arrival;
  // The compiler may copy a barrier, so only another line is another barrier.
  if (first->line != actor.line) report(actor.block, *first, arrival, Instead::waited_elsewhere);
}

void BarrierChecker::barrier_completed(std::uint64_t block) {
  BlockState& state = blocks_[block];
  if (state.first_arrival) judge_exits(block, state);
  if (state.first_waiting && state.first_exit)
    report(block, *state.first_waiting, *state.first_exit, Instead::left);
  state.clear();
}

void BarrierChecker::judge_exits(std::uint64_t block, const BlockState& state) {
  const Deed& waiting = *state.first_arrival;
  const Deed* doubtful = nullptr;
  for (const Deed& store : state.stores_of_exited) {
    if (!flow_.reaches(*waiting.code, *store.code) || flow_.reaches(*store.code, *waiting.code)) continue;
    const CodeFlow::Merging merging = flow_.merging_of(*store.code);
    if (merging == CodeFlow::Merging::possible) doubtful = &store;
    if (merging == CodeFlow::Merging::impossible) return report(block, waiting, store, Instead::wrote_beyond);
  }
  if (doubtful != nullptr) report(block, waiting, *doubtful, Instead::wrote_beyond_or_left);
}

void BarrierChecker::report(std::uint64_t block, const Deed& waiting, const Deed& other, Instead instead) {
  const bool is_doubtful = instead >= Instead::wrote_beyond_or_left;
  // Once threads are out of step they stay so, at every later barrier.
  if (reported_.contains(waiting.line) || reported_.contains(other.line)) return;
  if (is_doubtful && !casebook_.is_first(FindingKind::barrier_divergence, waiting.line)) return;
  if (!is_doubtful) reported_.insert({waiting.line, other.line});
  const auto first_thread = [&](const Deed& deed) {
    return casebook_.identify({block, deed.warp * warp_size + first_lane(deed.lanes)});
  };
  casebook_.add(
      {.kind = FindingKind::barrier_divergence,
       .where = *waiting.line,
       .what = fact::MissedBarrier{first_thread(waiting), first_thread(other), instead, *other.line},
       .is_doubtful = is_doubtful});
}

void BarrierChecker::warp_met(const WarpMeeting& meeting) {
  const Actor& actor = meeting.actor;
  for (const unsigned lane : each_lane(actor.lanes)) {
    if ((meeting.members[lane] & lane_bit(lane)) != 0) continue;
    if (!casebook_.is_first(FindingKind::barrier_divergence, actor.line)) return;
    casebook_.add(
        {FindingKind::barrier_divergence, *actor.line,
         fact::MaskOmitsCaller{casebook_.identify(thread_of(actor, lane)), lane, meeting.members[lane]}});
  }
}

void BarrierChecker::part_of_a_warp_moved_a_fragment(const Actor& actor) {
  // On a card, it waits for lanes that are still polling.
  if (std::ranges::count(actor.state->groups, Group::State::resting, &Group::state) > 0 ||
      !casebook_.is_first(FindingKind::barrier_divergence, actor.line))
    return;
  casebook_.add({FindingKind::barrier_divergence, *actor.line,
                 fact::PartOfAWarp{casebook_.identify(thread_of(actor, first_lane(actor.lanes))),
                                   static_cast<std::uint32_t>(std::popcount(actor.lanes))}});
}

}  // namespace cugrade::emulator
