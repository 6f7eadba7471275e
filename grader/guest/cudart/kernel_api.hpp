#pragma once

#include <string>

#include "protocol/facts.hpp"

namespace cugrade::guest {

/// The kernel runs after the launch has returned, so it needs its own copy of the arguments.
std::string packed_arguments(const void* stub, void** arguments, const protocol::HostStack& stack);

}  // namespace cugrade::guest
