#pragma once

#include "debugging/atlas.hpp"

namespace cugrade::debugging {

/// How the first wrong element came by its value.
struct Origin {
  /// From the last step back. A step that the trail does not prove is left out.
  std::vector<std::string> sentences;
  /// The last write to it by a kernel.
  std::optional<trail::Access> writer;
};

Origin origin_of_the_wrong_value(Replays& replays, const Atlas& atlas);

}  // namespace cugrade::debugging
