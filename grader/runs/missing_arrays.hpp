#pragma once

// Decides whose fault it is that a test's arrays are not all among a program's transfers.

#include "runs/array_places.hpp"
#include "runs/record.hpp"

namespace cugrade::runs {

struct MissingArrays {
  /// All of one direction. They have no arrangement.
  ArrayList arrays;
  std::span<const Transfer> transfers;
  const PlacesOfSize& places_of_size;
  /// The run that made these transfers.
  const Execution& execution;
  bool may_copy_unseen = false;
};

/// Pending where a right program could look the same.
EndTest end_for(const MissingArrays& missing);

}  // namespace cugrade::runs
