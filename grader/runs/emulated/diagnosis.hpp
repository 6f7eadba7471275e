#pragma once

#include "runs/service.hpp"

namespace cugrade::runs {

/// The first write outside an allocation, or else the bad address that ended a kernel. No checker is needed.
std::optional<TestFinding> bad_address_in(const Record& record);

/// Replays a failed run of `spec` on the emulator, to put the fault or the refused launch behind it at its
/// line.
Record diagnosed(Record record, Service& service, const Spec& spec);

/// The emulator's verdict on a test, with the cause of any failure.
Record decide_on_the_emulator(Service& service, const Spec& spec);

}  // namespace cugrade::runs
