#pragma once

#include "toolchain/cards.hpp"

namespace cugrade::runs {

/// Keeps the card open, with no context, until this process ends. The last process to close a card waits for
/// the driver, and otherwise that would be each program whose end a grade awaits. docs/performance.md has the
/// gain.
void keep_open(const toolchain::Card& card);

}  // namespace cugrade::runs
