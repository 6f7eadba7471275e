#include "protocol/trail.hpp"

#include <algorithm>

#include "protocol/wire.hpp"

namespace cugrade::trail {

std::string encode(const Trail& trail) { return protocol::to_wire(trail); }

Trail decode(std::string_view bytes) {
  Trail trail = protocol::from_wire<Trail>(bytes).value_or(Trail());
  const auto is_empty = [](const protocol::Extent& extent) {
    return extent.x == 0 || extent.y == 0 || extent.z == 0;
  };
  const auto has_no_threads = [&](const Launch& launch) {
    return is_empty(launch.grid) || is_empty(launch.block);
  };
  const auto is_astray = [&](const Access& access) { return access.block.launch >= trail.launches.size(); };
  if (std::ranges::any_of(trail.launches, has_no_threads) || std::ranges::any_of(trail.accesses, is_astray))
    return {};
  return trail;
}

}  // namespace cugrade::trail
