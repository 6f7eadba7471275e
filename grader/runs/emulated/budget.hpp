#pragma once

#include "runs/service.hpp"

namespace cugrade::runs {

/// Runs a test on the emulator, and chooses its budget of instructions if the spec has none.
///
/// A test first gets a modest budget. Only if it spends that is the reference measured on the same test, and
/// the test run again with a generous multiple of the reference's count. So an endless kernel gets the same
/// verdict under any load, and work too large for the reference too is pending. A budget that went on many
/// launches is raised, if they would come to an end. One that went on many blocks is raised too, or the test
/// is pending.
Record emulate(Service& service, Spec spec);
/// The same, given a run of that work with the modest budget.
Record emulate_further(Service& service, Spec spec, Record record);

/// The test under the checkers, for as long as a modest budget lasts. `safety` starts with the same run.
const Record& checked_run(Service& service, const Spec& spec);

/// Warp instructions, in all its processes.
std::uint64_t instructions_in(const Record& record);

bool spent_budget(const Record& record);
/// It spent its budget in a kernel's loop that the emulator has proven to be endless.
bool is_proven_endless(const Record& record);
/// It spent its budget, and might end with a larger one.
bool may_be_only_long(const Execution& execution);

}  // namespace cugrade::runs
