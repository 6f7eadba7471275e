#pragma once

#include <cstddef>
#include <cstdint>

namespace cugrade::guest {

/// The worker's own kernels. They are in a library that only a worker with a card loads. All use the default
/// stream and do not wait.
struct CardKernels {
  /// Sets `*word` to `~value`.
  void (*invert)(std::uint32_t* word, std::uint32_t value);
  /// Fills `count` elements with runs of `run` elements of `source`, each from a place that `seed` picks.
  void (*resample)(void* destination, std::size_t count, const void* source, std::size_t source_count,
                   std::size_t element_bytes, std::size_t run, std::uint64_t seed);
  /// Reads zeroed memory. Unlike writing, that leaves the cache nothing to write back later.
  void (*read_through)(void* zeros, std::size_t bytes);
};

}  // namespace cugrade::guest
