#pragma once

// A lost point needs evidence against the student. What the reference suffers too is the course's fault.

#include "checks/check.hpp"
#include "toolchain/compile.hpp"

namespace cugrade::grading {

/// For a build that failed: throws an InputError if the course's own files are the cause.
void require_a_sound_course(const toolchain::Build& failed, const Assignment& assignment,
                            const checks::Settings& settings);

/// Makes pending the points that the reference loses in the same way, with the same inputs.
checks::Verdict spare_what_the_reference_suffers(checks::Verdict verdict, const Check& check,
                                                 const checks::Context& context);

/// Makes pending the points lost to a crash in a supplied file that makes a call which the sandbox refuses,
/// or that no reference can vouch for.
checks::Verdict spare_crashes_in_supplied_code(checks::Verdict verdict, const checks::Context& context,
                                               const Path& library);

}  // namespace cugrade::grading
