#pragma once

#include <string_view>

#include "debugging/atlas.hpp"
#include "debugging/walkthrough.hpp"

namespace cugrade::debugging {

struct Following {
  Replays& replays;
  const Atlas& atlas;
  /// The checkers'. The order of a trail cannot tell a race.
  const std::vector<protocol::Fact>& facts;
  std::size_t most_steps = 0;
};

History history_of_a_thread(const Following& following, const trail::BlockOfLaunch& block,
                            std::uint32_t thread);

/// `spelling` is such as "out[2][1]". It is looked for among the test's buffers, in the block's launch, and
/// then in the others. A name that is not there is an InputError.
History history_of_an_element(const Following& following, std::string_view spelling,
                              trail::BlockOfLaunch block);

}  // namespace cugrade::debugging
