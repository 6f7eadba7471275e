#pragma once

// The emulated card, as a guest meets it. The device only ever answers: nothing happens between two messages.
//
// The guest is untrusted. Whatever it sends, `serve` ends with a whole record or not at all, as when a kernel
// never ends and has no budget; the sandbox's limits, which count both processes, see to that.

#include "protocol/experiment.hpp"
#include "protocol/link.hpp"

namespace cugrade::device {

/// Serves until the guest hangs up or must be stopped, and returns why it was stopped.
protocol::Stop serve(const protocol::Experiment& experiment, protocol::Pipe& pipe, int link_file,
                     int record_file);

}  // namespace cugrade::device
