#pragma once

// Tells the device what a copy's pointers to the host's own memory point into.

#include <optional>

#include "protocol/link_messages.hpp"

namespace cugrade::guest {

/// Empty if that is not known. `stack` is the present one.
std::optional<fact::HostObject> host_object_at(protocol::Address address, const protocol::HostStack& stack);

}  // namespace cugrade::guest
