#pragma once

// What a build tells the emulated device, at the end of the PTX. Each note is the name in a `.file` directive
// that no code refers to: a driver must still accept the PTX, and it refuses a pragma that it does not know.

#include <string_view>

namespace cugrade {

/// Followed by the function's name, its registers and the bytes of its stack frame, as ptxas counted them.
inline constexpr std::string_view function_note = "cugrade function ";
/// Followed by the compute capability that the device is to have. It comes last.
inline constexpr std::string_view card_note = "cugrade card ";

}  // namespace cugrade
