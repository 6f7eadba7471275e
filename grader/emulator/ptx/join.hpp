#pragma once

#include <span>
#include <string>

namespace cugrade::emulator {

/// Links files that were compiled separately (-rdc) into one PTX text. What a file keeps private stays its
/// own. Throws PtxError.
std::string joined(std::span<const std::string> files);

}  // namespace cugrade::emulator
