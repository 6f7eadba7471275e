#pragma once

#include "runs/service.hpp"

namespace cugrade::runs {

/// Replays a failed run of `spec` on the emulator, to put the fault or the refused launch behind it at its
/// line.
Record diagnosed(Record record, Service& service, const Spec& spec);

/// The emulator's verdict on a test, with the cause of any failure.
Record decide_on_the_emulator(Service& service, const Spec& spec);

}  // namespace cugrade::runs
