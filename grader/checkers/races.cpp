#include "checkers/races.hpp"

#include <utility>

#include "checkers/race_inspection.hpp"

namespace cugrade::emulator {
namespace {

constexpr std::size_t longest_log = 4096;
constexpr std::size_t shared_history_bytes = 16 << 20;

}  // namespace

void RaceChecker::BlockState::start_phase() {
  shared.forget();
  logged = 0;
  is_logging = true;
}

void RaceChecker::launch_ended() {
  judge_.launch_ended();
  order_.launch_ended();
  locks_.launch_ended();
  blocks_.close_all();
  global_.start_afresh();
  has_block_atomics_ = false;
}

void RaceChecker::block_started(std::uint64_t block) {
  order_.block_started(block);
  if (is_deputy_) global_.start_afresh();
  BlockState& state = blocks_.open(block);
  if (block == 0) state.shared.start_afresh();
  state.start_phase();
  state.in_flight.clear();
  state.just_fenced = 0;
  state.first_global_cell = global_.next_cell();
}

void RaceChecker::block_ended(std::uint64_t block) {
  order_.block_ended(block);
  locks_.block_ended(block);
  blocks_.close(block);
  if (is_deputy_ && !judge_.has_only_idioms()) throw NeedsOrder{};
}

void RaceChecker::barrier_completed(std::uint64_t block) {
  order_.barrier_completed(block);
  locks_.barrier_completed(block);
  BlockState& state = blocks_[block];
  state.start_phase();
}

void RaceChecker::fenced(const Actor& actor, Scope scope) {
  order_.fenced(actor, scope);
  locks_.fenced(actor, scope);
  blocks_[actor.block].just_fenced |= 1U << actor.warp;
}

Role RaceChecker::role_of(const MemoryAccess& access, bool follows_fence) {
  if (access.kind == AccessKind::atomic) return Role::atomic;
  if (access.kind == AccessKind::store) {
    if (access.ordering == Ordering::weak && !follows_fence) return Role::write;
    const bool is_flag = access.ordering > Ordering::is_volatile || access.actor.in_library;
    return is_flag ? Role::flag_write : Role::possible_flag;
  }
  if (access.ordering == Ordering::weak) return Role::read;
  return access.ordering == Ordering::is_volatile ? role_of_volatile_load(access) : Role::flag_read;
}

// Volatile marks flags, but also data: in a sum that relies on a warp's lockstep, a counter that should be
// atomic, or what one block leaves for another. A flag is compared, if not by this thread then by those that
// it tells.
[[gnu::noinline]] Role RaceChecker::role_of_volatile_load(const MemoryAccess& access) {
  const Uses& uses = flow_.uses_of(*access.actor.code);
  if (access.space == Space::shared)
    return uses.polls || (uses.is_compared && !uses.is_stored) ? Role::flag_read : Role::read;
  if (uses.is_compared) return Role::flag_read;
  if (uses.is_stored_as_volatile) return Role::read;
  const bool tells_its_warp = uses.is_stored_in_shared && std::has_single_bit(access.actor.lanes) &&
                              access.actor.code->opcode.find(".f") == std::string_view::npos;
  const bool is_data = (uses.is_stored || uses.feeds_an_atomic) && !uses.is_handed_on && !tells_its_warp;
  return is_data && !access.actor.in_library ? Role::read : Role::flag_read;
}

bool RaceChecker::may_poll(const Visit& visit) {
  if (visit.role == Role::flag_read) return true;
  if (!visit.code->access.result_is_used) return false;
  const Uses& uses = flow_.uses_of(*visit.code);
  return uses.is_compared || uses.is_handed_on || uses.is_stored_in_shared;
}

Visit RaceChecker::visit_of(const MemoryAccess& access, Role role) const {
  const Actor& actor = access.actor;
  return {order_.now(),
          actor.code,
          actor.line,
          static_cast<std::uint32_t>(actor.block),
          static_cast<std::uint8_t>(actor.warp),
          role,
          actor.code->access.element_size};
}

void RaceChecker::accessed(const MemoryAccess& access, const Footprint& footprint, Lanes lanes) {
  const Actor& actor = access.actor;
  BlockState& state = blocks_[actor.block];
  const bool follows_fence = (state.just_fenced >> actor.warp & 1) != 0;
  state.just_fenced &= ~(1U << actor.warp);
  const Role role = role_of(access, follows_fence);
  if (access.ordering == Ordering::release || access.ordering == Ordering::acquire_release) {
    order_.fenced(actor, access.scope);
  }
  if (locks_.cares_for(access)) [[unlikely]]
    locks_.accessed(access, visit_of(access, role), lanes);
  const bool has_changed = access.space == Space::shared
                               ? visit_shared(state, role, access, footprint, lanes)
                               : visit_global(state, role, access, footprint, lanes);
  if (role == Role::read || role == Role::write) return;
  if (role != Role::flag_read) signal(access, lanes, has_changed);
  if (role == Role::flag_read || (role == Role::atomic && access.result_is_used)) order_.acquired(actor);
}

// Setting a flag that is set tells nobody anything: whoever waits for it has gone on already.
[[gnu::noinline]] void RaceChecker::signal(const MemoryAccess& access, Lanes lanes,
                                           bool store_changed_memory) {
  const Actor& actor = access.actor;
  order_.signalled(actor);
  if (!order_.has_news(actor.block)) return;
  const bool is_atomic = access.kind == AccessKind::atomic;
  const bool sets_a_flag = access.operation == AtomicOperation::exchange ||
                           access.operation == AtomicOperation::bit_or ||
                           access.operation == AtomicOperation::maximum;
  // Such an atomic has yet to happen.
  if (is_deputy_ && is_atomic && sets_a_flag && !access.result_is_used) throw NeedsOrder{};
  bool is_news = is_atomic ? !sets_a_flag : store_changed_memory;
  for (const unsigned lane : each_lane(is_atomic && sets_a_flag ? lanes : 0))
    is_news |= value_before(access, lane) != value_after(access, lane);
  if (is_news) order_.publish(actor.block);
  if (is_news || !access.result_is_used) judge_.note_signal(actor.block, is_news);
}

bool RaceChecker::visit_global(BlockState& state, Role role, const MemoryAccess& access,
                               const Footprint& footprint, Lanes lanes) {
  if (access.cannot_race) return false;
  if (global_.forget_if_over(memory_limit_)) {
    if (is_deputy_) throw NeedsOrder{};
    state.first_global_cell = 0;
  }
  if (access.kind == AccessKind::store) judge_.note_global_store(access, lanes);
  has_block_atomics_ |= role == Role::atomic && access.scope == Scope::block;
  const Visit visit = visit_of(access, role);
  Inspection inspection(*this, global_, Space::global, visit, &access, state.first_global_cell);
  inspection.run(lanes, access.addresses, access.size, footprint.stretches());
  return inspection.has_changed_memory(lanes);
}

bool RaceChecker::visit_shared(BlockState& state, Role role, const MemoryAccess& access,
                               const Footprint& footprint, Lanes lanes) {
  if (!state.in_flight.is_empty()) [[unlikely]]
    state.in_flight.check(access, visit_of(access, role), lanes, judge_);
  const bool suits_the_log = (role == Role::read || (role == Role::atomic && !access.result_is_used)) &&
                             (state.logged == 0 || state.log.front().visit.role == role);
  if (state.is_logging && suits_the_log && state.logged * blocks_.size() < longest_log) {
    if (state.logged == state.log.size()) state.log.emplace_back();
    LoggedAccess& entry = state.log[state.logged++];
    entry.visit = visit_of(access, role);
    entry.lanes = lanes;
    entry.size = access.size;
    entry.stretches = footprint.stretches();
    entry.first = footprint.first();
    entry.distances = footprint.distances();
    return false;
  }
  const Visit visit = visit_of(access, role);
  Inspection inspection = inspection_of_shared(state, visit, access);
  inspection.run(lanes, access.addresses, access.size, footprint.stretches());
  return inspection.has_changed_memory(lanes);
}

RaceChecker::Inspection RaceChecker::inspection_of_shared(BlockState& state, const Visit& visit,
                                                          const MemoryAccess& access) {
  state.shared.forget_if_over(shared_history_bytes);
  if (std::exchange(state.is_logging, false) && state.logged != 0) replay_log(state);
  return {*this, state.shared, Space::shared, visit, &access, 0};
}

void RaceChecker::copy_started(const MemoryAccess& access, Lanes lanes) {
  BlockState& state = blocks_[access.actor.block];
  const Visit visit = visit_of(access, Role::write);
  state.in_flight.add(access, visit, lanes, inspection_of_shared(state, visit, access).start_copy(lanes));
}

void RaceChecker::copy_landed(const MemoryAccess& access, Lanes lanes) {
  BlockState& state = blocks_[access.actor.block];
  const Visit visit = visit_of(access, Role::write);
  state.in_flight.remove(access, lanes);
  inspection_of_shared(state, visit, access).land_copy(lanes);
}

[[gnu::noinline]] void RaceChecker::replay_log(BlockState& state) {
  for (const LoggedAccess& entry : std::span(state.log).first(state.logged)) {
    Addresses addresses;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      addresses[lane] = entry.first + (*entry.distances)[lane];
    Inspection(*this, state.shared, Space::shared, entry.visit, nullptr, 0)
        .run(entry.lanes, addresses.data(), entry.size, entry.stretches);
  }
}

}  // namespace cugrade::emulator
