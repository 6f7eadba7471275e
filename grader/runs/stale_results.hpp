#pragma once

// Two kernels may each be meant to make the same result, one after the other, in one buffer. Then what the
// first left there would pass for the second's. So the program runs again, with marks written over that
// buffer after the first download. Marks that come back in the second were left alone.
//
// A right program can leave marks too: by working on the first result in place, or by writing neither time to
// edges that were set before. Neither of those is stale.

#include <functional>
#include <optional>
#include <string>

#include "runs/array_places.hpp"

namespace cugrade::runs {

using ChangeToTheRun = std::function<void(protocol::Replacements&)>;
/// What a place holds in a changed run. Empty if the program did not download all of it.
using PlaceInAnotherRun = std::function<std::optional<ArrayPlace>(const ArrayPlace&, const ChangeToTheRun&)>;

struct StaleResult {
  /// In elements.
  std::size_t stale = 0;
  std::size_t count = 0;
};

/// The first result that is right only as far as an earlier one was left in its place.
std::optional<StaleResult> stale_result_among(const Arrangement& results, ArrayList arrays,
                                              const PlaceInAnotherRun& in_another_run);

}  // namespace cugrade::runs
