#pragma once

// The mbarrier instructions. A barrier is 8 bytes of shared memory. Its phase ends when no arrival and no
// byte of a bulk copy is awaited. Threads wait by testing it in a loop, and rest after a test that fails.

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

constexpr AccessForm memory_barrier_form{.space = Space::shared, .scope = Scope::block, .element_size = 8};

/// Slots: the address and the number of arrivals in a phase.
void initialise_memory_barrier(Warp& warp, const Instruction& instruction, Lanes lanes);

/// What `update_memory_barrier` does besides, as bits of its `variant`.
enum MemoryBarrierUpdate : std::uint8_t {
  /// Later phases expect as many fewer arrivals.
  drops_out = 1,
  /// The arrivals come once the lanes' copies have landed.
  follows_copies = 2,
  /// The phase expects as many more arrivals.
  raises_count = 4,
};

/// Slots: the state before, the address, the arrivals, and how many more bytes to await.
void update_memory_barrier(Warp& warp, const Instruction& instruction, Lanes lanes);
/// Slots: whether the phase is over, the address, and the phase's parity.
void test_memory_barrier(Warp& warp, const Instruction& instruction, Lanes lanes);

/// Of a state that an arrival returned.
std::uint32_t parity_of_state(std::uint64_t state);
std::uint32_t pending_count_of_state(std::uint64_t state);

/// A copy that the barrier was waiting for has landed. The address is known to be legal.
void signal_landing(const Actor& issuer, Address barrier, std::uint32_t arrivals, std::uint32_t bytes);

}  // namespace cugrade::emulator
