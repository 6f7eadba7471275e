#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "support/names.hpp"

namespace cugrade {

/// What a `uses` check can require or forbid. The libraries come last.
enum class Technique : std::uint8_t {
  shared_memory,
  constant_memory,
  textures,
  atomics,
  shuffles,
  tensor_cores,
  managed_memory,
  pinned_memory,
  pinned_uploads,
  pinned_downloads,
  overlap,
  graphs,
  thrust,
  cub,
  cublas,
  cufft,
  curand,
  cusparse,
};

inline Names names_of(Technique /*tag*/) {
  static constexpr std::string_view names[] = {"shared-memory",  "constant-memory",
                                               "textures",       "atomics",
                                               "shuffles",       "tensor-cores",
                                               "managed-memory", "pinned-memory",
                                               "pinned-uploads", "pinned-downloads",
                                               "overlap",        "graphs",
                                               "thrust",         "cub",
                                               "cublas",         "cufft",
                                               "curand",         "cusparse"};
  return names;
}

constexpr bool is_library(Technique technique) { return technique >= Technique::thrust; }

/// Thrust or CUB, if this header holds one of their algorithms. Merely including CUB defines an empty kernel,
/// in a file outside these folders.
inline std::optional<Technique> library_of_header(std::string_view path) {
  const auto lies_in = [&](std::string_view folder) { return path.find(folder) != std::string_view::npos; };
  if (!path.starts_with('/')) return std::nullopt;
  if (lies_in("/thrust/")) return Technique::thrust;
  if (lies_in("/cub/block/") || lies_in("/cub/warp/") || lies_in("/cub/device/") || lies_in("/cub/thread/"))
    return Technique::cub;
  return std::nullopt;
}

}  // namespace cugrade
