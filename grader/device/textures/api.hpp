#pragma once

// What the commands of arrays, textures and surfaces do. See device/api.hpp.

#include "device/api.hpp"

namespace cugrade::device {

void perform(const protocol::AllocateArray& command, ApiCall& call);
void perform(const protocol::FreeArray& command, ApiCall& call);
void perform(const protocol::AskArray& command, ApiCall& call);
void perform(const protocol::CreateTexture& command, ApiCall& call);
void perform(const protocol::AskTexture& command, ApiCall& call);
void perform(const protocol::DestroyTexture& command, ApiCall& call);

/// The same copy, with each array as the device memory that holds it. Throws EndCall if it does not fit one.
protocol::Copy without_arrays(protocol::Copy copy, Context& context);

}  // namespace cugrade::device
