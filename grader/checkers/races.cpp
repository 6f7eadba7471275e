#include "checkers/races.hpp"

#include "checkers/race_inspection.hpp"

namespace cugrade::emulator {
namespace {

constexpr std::size_t longest_read_log = 4096;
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
  blocks_.close_all();
  global_.forget();
  has_block_atomics_ = false;
}

void RaceChecker::block_started(std::uint64_t block) {
  order_.block_started(block);
  BlockState& state = blocks_.open(block);
  state.start_phase();
  state.in_flight.clear();
  state.just_fenced = 0;
  state.first_global_cell = global_.next_cell();
}

void RaceChecker::block_ended(std::uint64_t block) {
  order_.block_ended(block);
  blocks_.close(block);
}

void RaceChecker::barrier_completed(std::uint64_t block) {
  order_.barrier_completed(block);
  BlockState& state = blocks_[block];
  state.start_phase();
}

void RaceChecker::fenced(const Actor& actor, Scope scope) {
  order_.fenced(actor, scope);
  blocks_[actor.block].just_fenced |= 1U << actor.warp;
}

// Volatile marks flags, but also data: in a sum that relies on a warp's lockstep, or a counter that should be
// atomic.
Role RaceChecker::role_of(const MemoryAccess& access, bool follows_fence) {
  if (access.kind == AccessKind::atomic) return Role::atomic;
  const bool is_shared = access.space == Space::shared;
  if (access.kind == AccessKind::store) {
    return access.ordering != Ordering::weak || follows_fence ? Role::flag_write : Role::write;
  }
  if (access.ordering == Ordering::weak) return Role::read;
  if (access.ordering != Ordering::is_volatile) return Role::flag_read;
  const Uses& uses = flow_.uses_of(*access.actor.code);
  const bool is_flag = is_shared ? uses.polls || (uses.is_compared && !uses.is_stored)
                                 : uses.is_compared || !uses.is_stored_as_volatile;
  return is_flag ? Role::flag_read : Role::read;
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
  if (access.space == Space::shared) {
    visit_shared(state, role, access, footprint, lanes);
  } else {
    if (global_.forget_if_over(memory_limit_)) state.first_global_cell = 0;
    if (access.kind == AccessKind::store) judge_.note_global_store(access, lanes);
    has_block_atomics_ |= role == Role::atomic && access.scope == Scope::block;
    const Visit visit = visit_of(access, role);
    Inspection(*this, global_, Space::global, visit, &access, state.first_global_cell)
        .run(lanes, access.addresses, access.size);
  }
  if (role == Role::atomic || role == Role::flag_write) order_.signalled(actor);
  if (role == Role::flag_read || (role == Role::atomic && access.result_is_used)) order_.acquired(actor);
}

void RaceChecker::visit_shared(BlockState& state, Role role, const MemoryAccess& access,
                               const Footprint& footprint, Lanes lanes) {
  if (!state.in_flight.is_empty()) [[unlikely]]
    state.in_flight.check(access, visit_of(access, role), lanes, judge_);
  if (state.is_logging && role == Role::read && state.logged * blocks_.size() < longest_read_log) {
    if (state.logged == state.log.size()) state.log.emplace_back();
    LoggedRead& entry = state.log[state.logged++];
    entry.visit = visit_of(access, role);
    entry.lanes = lanes;
    entry.size = access.size;
    entry.first = footprint.first();
    entry.distances = footprint.distances();
    return;
  }
  const Visit visit = visit_of(access, role);
  inspection_of_shared(state, visit, access).run(lanes, access.addresses, access.size);
}

RaceChecker::Inspection RaceChecker::inspection_of_shared(BlockState& state, const Visit& visit,
                                                          const MemoryAccess& access) {
  state.shared.forget_if_over(shared_history_bytes);
  if (state.is_logging) replay_log(state);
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

void RaceChecker::replay_log(BlockState& state) {
  state.is_logging = false;
  for (const LoggedRead& entry : std::span(state.log).first(state.logged)) {
    Addresses addresses;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      addresses[lane] = entry.first + (*entry.distances)[lane];
    Inspection(*this, state.shared, Space::shared, entry.visit, nullptr, 0)
        .run(entry.lanes, addresses.data(), entry.size);
  }
}

}  // namespace cugrade::emulator
