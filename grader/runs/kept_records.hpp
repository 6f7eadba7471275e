#pragma once

#include "runs/stage.hpp"

namespace cugrade::runs {

/// A record of the reference from the cache, which all grades and processes share. A failure is not kept,
/// since it may be the machine's; that a large test is beyond the emulator is.
Record kept_or_made(const Spec& spec, const Stage& stage, const std::function<Record()>& make);

}  // namespace cugrade::runs
