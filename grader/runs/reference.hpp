#pragma once

// What is asked of the reference. Its records are kept in the cache, so a class pays for each once.

#include "runs/script.hpp"
#include "runs/service.hpp"

namespace cugrade::runs {

/// In warp instructions: the most that any run on the emulator gets.
constexpr std::uint64_t greatest_budget = 1'000'000'000;

/// Gives a case the reference's output. A card also answers for an emulator that cannot.
AskReference reference_behind(Service& service, bool has_card);

/// The reference's run of this spec, for its counts alone. Each student has a seed of their own, so where two
/// fixed seeds give equal counts, one of those runs stands for all.
const Record& counts_of_the_reference(Service& service, Spec spec);

}  // namespace cugrade::runs
