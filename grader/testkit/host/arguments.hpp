#pragma once

#include <cugrade/detail/bridge.hpp>
#include <initializer_list>
#include <vector>

#include "protocol/invocation.hpp"

namespace cugrade::testkit {

/// Adds a call's arguments to `invocation`, and then their parts, and writes the inputs to their file.
/// Returns the test's elements behind each.
std::vector<const detail::Elements*> add_arguments(protocol::Invocation& invocation,
                                                   std::initializer_list<detail::Elements> arguments,
                                                   bool all_on_device, int inputs);

}  // namespace cugrade::testkit
