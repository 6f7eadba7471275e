#pragma once

// The limits that differ among compute capabilities, from the technical specifications in NVIDIA's CUDA
// Programming Guide.

#include <cstddef>

namespace cugrade::device {

struct CardProfile {
  /// Major times ten plus minor.
  int compute_capability;
  // For one multiprocessor.
  int threads;
  int blocks;
  int shared_kb;
  /// The driver's part of each block's shared memory.
  int reserved_shared_kb;
  /// How many times faster `float` is than `double`.
  int precision_ratio;
};

inline constexpr CardProfile card_profiles[] = {
    {70, 2048, 32, 96, 0, 2},   {72, 2048, 32, 96, 0, 32},  {75, 1024, 16, 64, 0, 32},
    {80, 2048, 32, 164, 1, 2},  {86, 1536, 16, 100, 1, 64}, {87, 1536, 16, 164, 1, 64},
    {89, 1536, 24, 100, 1, 64}, {90, 2048, 32, 228, 1, 2},  {120, 1536, 24, 100, 1, 64},
};

/// The newest that is no newer, or else the oldest.
constexpr const CardProfile& profile_of(int compute_capability) {
  const CardProfile* found = card_profiles;
  for (const CardProfile& profile : card_profiles) {
    if (profile.compute_capability <= compute_capability) found = &profile;
  }
  return *found;
}

}  // namespace cugrade::device
