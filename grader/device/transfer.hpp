#pragma once

// Copies and fills of boxes of bytes. A plain range is a box with one row.

#include "device/api.hpp"

namespace cugrade::device {

using protocol::Box;

// These check the request, queue it, and wait wherever a card's runtime would. They throw EndCall.
void transfer(const protocol::Copy& copy, const Box& to, const Box& from, ApiCall& call);
void transfer(const protocol::Fill& fill, const Box& to, ApiCall& call);

}  // namespace cugrade::device
