#pragma once

#include "toolchain/cards.hpp"

namespace cugrade::testkit {

/// Keeps the card open, with no context, until this process ends. The last process to close a card waits a
/// tenth of a second or more for the driver, and otherwise that would be a program whose end a grade awaits.
void keep_open(const toolchain::Card& card);

}  // namespace cugrade::testkit
