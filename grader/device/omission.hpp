#pragma once

// Which PTX instructions belong to a technique, and a module's text without them.

#include <optional>
#include <string>
#include <string_view>

#include "score/technique.hpp"

namespace cugrade::device {

/// Whether an instruction, such as "ld.shared.f32", takes its result or its effect from the technique.
bool belongs_to(Technique technique, std::string_view opcode);

/// Whether `without` leaves out what this instruction does with the technique. That includes a read through a
/// generic pointer, such as "ld.f32", which belongs to a kind of memory only when it points there.
bool can_be_left_out(Technique technique, std::string_view opcode);

/// The registers that those instructions would have written keep what they held.
std::string without(Technique technique, std::string_view ptx);

}  // namespace cugrade::device
