#pragma once

// Large tests on the emulator.
//
// One runs there if the reference's own run of it is small enough. That is counted in instructions and bytes,
// with a fixed seed, so it is the same for every student and under any load. The count stops at the limit,
// and the cache keeps either answer.

#include <cstdint>
#include <optional>

#include "runs/service.hpp"

namespace cugrade::runs {

/// About two seconds of the emulator.
constexpr std::uint64_t most_instructions_of_a_large_test = 100'000'000;
/// Of one call's inputs and outputs.
constexpr std::uint64_t most_bytes_of_a_large_test = 256 << 20;

/// The record of a large test that was not run.
Record left_to_a_card(const Test& test);

/// The instructions that an answer gets for this large test. Empty if the test is too large for the emulator.
/// One that `has_failed` a small test gets fewer, since its mistake may multiply the work.
std::optional<std::uint64_t> budget_for_large(Service& service, const Spec& spec, bool has_failed = false);

/// An answer that runs out of time or memory is pending, since it may be right and only slow. One that has
/// hung in another test fails.
Record emulate_large(Service& service, Spec spec, bool has_failed = false);

}  // namespace cugrade::runs
