#include "emulator/execute/memory_barrier.hpp"

#include "emulator/execute/access.hpp"
#include "emulator/execute/copies.hpp"
#include "emulator/execute/lanewise.hpp"

namespace cugrade::emulator {
namespace {

/// The layout is ours, as the PTX leaves it open. A count wraps, so bytes may land before they are awaited.
struct PhaseState {
  u64 parity : 1 = 0;
  u64 expected : 20 = 0;
  u64 pending : 21 = 0;
  u64 awaited_bytes : 22 = 0;
};

PhaseState state_at(const Warp& warp, Address barrier) {
  PhaseState state;
  std::memcpy(&state, &warp.block->shared[barrier], sizeof state);
  return state;
}

void report_phase(const Actor& actor, Address barrier, PhaseEvent event) {
  for (Observer* observer : actor.state->run->observers) observer->phase_event(actor, barrier, event);
}

/// Stores a barrier's state, and starts the next phase if nothing more is awaited.
void settle(const Actor& actor, Address barrier, PhaseState state) {
  if (state.pending == 0 && state.awaited_bytes == 0) {
    state.parity ^= 1;
    state.pending = state.expected;
    report_phase(actor, barrier, PhaseEvent::completed);
  }
  std::memcpy(&actor.state->block->shared[barrier], &state, sizeof state);
}

/// Reports and checks an access, then calls `work(lanes, address)` for each barrier that the lanes name.
template <class Work>
void for_each_barrier(Warp& warp, const Instruction& instruction, Lanes lanes, MemoryAccess access,
                      Work work) {
  const Addresses addresses = addresses_of(warp, instruction);
  access.purpose = Purpose::memory_barrier;
  if (warp.is_observed) report_access(warp, instruction, lanes, addresses, access);
  while (lanes != 0) {
    const Address address = addresses[first_lane(lanes)];
    require_legal(warp, instruction, instruction.access, access.kind, address, first_lane(lanes));
    Lanes same = 0;
    for (const unsigned lane : each_lane(lanes)) same |= Lanes{addresses[lane] == address} << lane;
    work(same, address);
    lanes &= ~same;
  }
}

}  // namespace

void initialise_memory_barrier(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const u32* counts = warp.row<u32>(instruction.slots[1]);
  std::array<PhaseState, warp_size> states{};
  for (const unsigned lane : each_lane(lanes)) states[lane].pending = states[lane].expected = counts[lane];
  for_each_barrier(warp, instruction, lanes, {.kind = AccessKind::store, .rows = {states.data()}},
                   [&](Lanes same, Address barrier) {
                     land_copies_for(warp, barrier);
                     std::memcpy(&warp.block->shared[barrier], &states[first_lane(same)], sizeof(PhaseState));
                   });
}

void update_memory_barrier(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const u32 *arrivals = warp.row<u32>(instruction.slots[2]), *bytes = warp.row<u32>(instruction.slots[3]);
  const auto does = [&](MemoryBarrierUpdate update) { return (instruction.variant & update) != 0; };
  for_each_barrier(warp, instruction, lanes, {.kind = AccessKind::atomic}, [&](Lanes same, Address barrier) {
    const Actor actor = warp.actor(instruction, same);
    if (!does(follows_copies) && arrivals[first_lane(same)] != 0)
      report_phase(actor, barrier, PhaseEvent::arrived);
    for (const unsigned lane : each_lane(same)) {
      PhaseState state = state_at(warp, barrier);
      warp.row<u64>(instruction.slots[0])[lane] = std::bit_cast<u64>(state);
      state.awaited_bytes += bytes[lane];
      if (does(drops_out)) state.expected -= arrivals[lane];
      if (does(raises_count)) state.pending += arrivals[lane];
      if (!does(follows_copies)) state.pending -= arrivals[lane];
      settle(actor, barrier, state);
    }
    if (does(follows_copies)) arrive_after_copies(warp, instruction, same, barrier);
  });
}

void test_memory_barrier(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const u32* parities = warp.row<u32>(instruction.slots[2]);
  Lanes passed = 0;
  for_each_barrier(warp, instruction, lanes, {.kind = AccessKind::atomic}, [&](Lanes same, Address barrier) {
    const auto lanes_past_their_phase = [&] {
      const u32 parity = state_at(warp, barrier).parity;
      Lanes past = 0;
      for (const unsigned lane : each_lane(same)) past |= Lanes{parities[lane] % 2 != parity} << lane;
      return past;
    };
    if (lanes_past_their_phase() != same) land_copies_for(warp, barrier);
    const Lanes past = lanes_past_their_phase();
    if (past != 0) report_phase(warp.actor(instruction, past), barrier, PhaseEvent::waited);
    passed |= past;
  });
  write_predicate(warp.predicate(instruction.slots[0]), passed, lanes);
  if (passed != lanes) warp.polling = warp.spent_polling = polling_patience;
}

std::uint32_t parity_of_state(std::uint64_t state) { return std::bit_cast<PhaseState>(state).parity; }

std::uint32_t pending_count_of_state(std::uint64_t state) { return std::bit_cast<PhaseState>(state).pending; }

void signal_landing(const Actor& issuer, Address barrier, std::uint32_t arrivals, std::uint32_t bytes) {
  report_phase(issuer, barrier, PhaseEvent::arrived);
  PhaseState state = state_at(*issuer.state, barrier);
  state.awaited_bytes -= bytes;
  state.pending -= arrivals;
  settle(issuer, barrier, state);
}

}  // namespace cugrade::emulator
